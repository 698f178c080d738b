"""Finding an op's definition by its name.

A dialect is imported when one of its names is first asked for, through the entry-point group
`stratagem.dialects`, so no result depends on what was imported before.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

from attrs import frozen

from ...core.plugins import DIALECTS, installed_dialects, load_dialect

if TYPE_CHECKING:
    from ..kit import OpDef

Effect: TypeAlias = Literal["read", "write", "allocate", "free"]


@frozen(kw_only=True)
class Traits:
    """What the engine may assume of an op. The defaults assume nothing."""

    effects: frozenset[Effect] | None = None
    """What the op itself does to memory: empty if it is pure, None if it may do anything."""
    recursive: bool = False
    """It also has the effects of the ops in its regions."""
    may_trap: bool = True
    """It may have undefined behaviour or never end, so it must not run where it did not."""
    commutative: bool = False
    constant: bool = False
    """It has one result, which equals its `value` property."""
    terminator: bool = False
    isolated: bool = False
    """Its regions use no value from outside."""
    graph: bool = False
    """In its regions, a value may be used before it is defined."""
    loop: bool = False
    """Its regions may run many times, so what does not vary is better done before it."""
    no_terminator: bool = False
    """A region of one block need not end in a terminator. Nor need a graph."""
    symbol: bool = False
    symbol_table: bool = False


UNKNOWN = Traits()

COMPLETE_DIALECTS = frozenset(DIALECTS)
"""Those of which every op is defined, so that any other name in them is a mistake."""

_definitions: dict[str, type[OpDef]] = {}


def register(name: str, op: type[OpDef]) -> None:
    _definitions[name] = op
    _traits[name] = op.traits


def definition(name: str) -> type[OpDef] | None:
    """The definition of the op called `name`, if a dialect has one."""
    found = _definitions.get(name)
    if found is None and load_dialect(name.partition(".")[0]):
        return _definitions.get(name)
    return found


class _Traits(dict[str, Traits]):
    def __missing__(self, name: str) -> Traits:
        found = definition(name)
        return found.traits if found else UNKNOWN


_traits = _Traits()
traits = _traits.__getitem__
"""The traits of the op of this name. Passes ask at every op, so it runs no Python if it can."""


def all_op_names() -> list[str]:
    """The name of every op that has a definition. It loads every installed dialect."""
    for dialect in installed_dialects():
        load_dialect(dialect)
    return sorted(_definitions)
