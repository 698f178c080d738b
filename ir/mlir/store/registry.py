"""Finding an op's definition by its name.

A dialect is imported when one of its names is first asked for, through the entry-point group
`stratagem.dialects`, so no result depends on what was imported before.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, TypeAlias

from attrs import frozen

from ...core.plugins import DIALECTS, installed_dialects, load_dialect, wait_for_dialect

if TYPE_CHECKING:
    from ..kit import OpDef

Effect: TypeAlias = Literal["read", "write", "allocate", "free"]


@frozen(kw_only=True)
class Traits:
    """What the engine may assume of an op. The defaults assume nothing."""

    effects: frozenset[Effect] | None = None
    """Its own memory effects: empty if it is pure, and None if they are unknown."""
    recursive: bool = False
    """It also has the effects of the ops in its regions."""
    may_trap: bool = True
    """It may have undefined behaviour or never end, so it must not be speculated."""
    commutative: bool = False
    """Its two operands may be swapped."""
    constant: bool = False
    """It has one result, which equals its `value` property."""
    terminator: bool = False
    """It must be the last op of its block."""
    isolated: bool = False
    """Its regions use no value from outside."""
    self_contained: bool = False
    """Its regions may use values from outside, but no pass should make them do so."""
    graph: bool = False
    """In its regions, a value may be used before it is defined."""
    loop: bool = False
    """Its regions may run many times, so invariant ops should be hoisted out of them."""
    no_terminator: bool = False
    """A region of one block need not end in a terminator. Graph regions never need one."""
    symbol: bool = False
    """It defines the symbol in its `sym_name`."""
    symbol_table: bool = False
    """The symbols that its children define are looked up in it."""


UNKNOWN = Traits()
DECLARED_PURE = Traits(effects=frozenset(), recursive=True, may_trap=False)
"""The traits of an op that has no definition, but that `declare_pure` named."""


def is_opaque(known: Traits) -> bool:
    """Whether nothing is known of the op's regions: it may be isolated, a graph or a table."""
    return known is UNKNOWN or known is DECLARED_PURE


COMPLETE_DIALECTS = frozenset(DIALECTS)
"""The dialects whose ops are all defined, so that any other name in them is an error."""

_definitions: dict[str, type[OpDef]] = {}
_ready: set[str] = set()
"""The ops whose dialects have finished loading. Until then, an op may lack its rules or syntax."""

refined: dict[str, type[OpDef]] = {}
"""The loaded definitions that override `own_effects`. No other is asked for them."""


SCRATCH = "<scratch>"
"""The name of a module whose definitions are only being tried, and are not registered."""


def may_replace(old: type | None, new: type) -> bool:
    """Whether the definition `new` is to be registered instead of `old`. The latest wins.

    But a built-in dialect may be loaded late, and must then leave users' own definitions alone.
    """
    if new.__module__ == SCRATCH:
        return False
    if old is None or old is new:
        return True
    is_built_in = [each.__module__.startswith("stratagem.dialects.") for each in (old, new)]
    return is_built_in != [False, True] and not issubclass(old, new)


def register(name: str, op: type[OpDef]) -> None:
    if may_replace(old := _definitions.get(name), op):
        if old:
            old.ir_load_rules()  # now, since `simplifies` adds only to the registered class
        _definitions[name] = op
        _traits[name] = op.traits
        refined.pop(name, None)
        if sum("own_effects" in vars(base) for base in op.__mro__) > 1:
            refined[name] = op


def definition(name: str) -> type[OpDef] | None:
    """The definition of the op called `name`, if a dialect has one."""
    if name not in _ready:
        dialect = name.partition(".")[0]
        if name not in _definitions:
            load_dialect(dialect)
        elif wait_for_dialect(dialect):
            _ready.add(name)
    return _definitions.get(name)


_pure: dict[str, bool] = {}


def declare_pure(*names: str, excluding: str | Iterable[str] = ()) -> None:
    """Declare that these unknown ops, or those of these dialects, have no effect and cannot trap.

    Passes may then erase, merge and hoist them. Each still has the effects of the ops in its
    regions. One that has no results, has a `sym_name` or may be a terminator stays where it is.
    The ops in `excluding` stay unknown, and an op that has a definition follows that.
    """
    excluded = [excluding] if isinstance(excluding, str) else list(excluding)
    if not names or not all(isinstance(name, str) for name in (*names, *excluded)):
        raise TypeError("declare_pure takes names of ops or dialects, as in declare_pure('my')")
    for name in (*names, *excluded):
        if not re.fullmatch(r"[\w$]+(\.[\w$.]+)?", name):
            raise ValueError(f"'{name}' is not the name of an op or a dialect")
        if name.partition(".")[0] in COMPLETE_DIALECTS:
            raise ValueError(f"the effects of '{name}' are already known")
    for name in excluded:
        if name.partition(".")[0] not in names:
            raise ValueError(f"'{name}' is excluded, but is not an op of {' or '.join(names)}")
    _pure.update(dict.fromkeys(names, True) | dict.fromkeys(excluded, False))


class _Traits(dict[str, Traits]):
    def __missing__(self, name: str) -> Traits:
        found = definition(name)
        if found:
            return found.traits
        return DECLARED_PURE if _pure.get(name, _pure.get(name.partition(".")[0])) else UNKNOWN


_traits = _Traits()
traits = _traits.__getitem__
"""The traits of the op of this name. Passes ask at every op, so this is a plain dict look-up."""


def all_op_names() -> list[str]:
    """The name of every op that has a definition. It loads every installed dialect."""
    for dialect in installed_dialects():
        load_dialect(dialect)
    return sorted(_definitions)
