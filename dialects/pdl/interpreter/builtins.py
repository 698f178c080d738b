"""The built-in native rewrites: labels, and calls to other patterns and groups.

Each takes a handle at the root's position in the latest version, and then the pattern's operands.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from ....drivers import greedy
from ....ir import Failure, IRError, Op, Value
from ....ir.core.handle import find_label
from ....ir.mlir.attributes import StringAttr, SymbolRefAttr
from ....strategies import Strategy, repeat, try_

LABEL, LABELLED = "stratagem.label", "stratagem.labelled"

CALLS: dict[str, Callable[[Strategy], Strategy]] = {
    "stratagem.apply": lambda callee: callee,
    "stratagem.try": try_,
    "stratagem.repeat": repeat,
    "stratagem.greedy": lambda callee: greedy(callee, dce=False),
}

BUILT_IN = frozenset([LABEL, LABELLED, *CALLS])


def built_ins(find: Callable[[str], Strategy]) -> dict[str, Callable[..., Any]]:
    calls = {name: partial(_call, find, how) for name, how in CALLS.items()}
    return {LABEL: _label, LABELLED: _labelled, **calls}


def text_of(name: object) -> str | None:
    if isinstance(name, SymbolRefAttr):
        return name.root
    return name.value if isinstance(name, StringAttr) else None


def _name(given: object) -> str:
    if (name := text_of(given)) is None:
        raise IRError(f"the first operand must be a name, as a string or a symbol, not {given}")
    return name


def _label(here: Op, name: object, place: object) -> Op:
    if not isinstance(place, Op | Value):
        raise IRError(f"only an op or a value can have a label, not {place}")
    return here.with_label(_name(name), place)


def _labelled(here: Op, name: object) -> Any:
    return find_label(here, _name(name))


def _call(
    find: Callable[[str], Strategy],
    how: Callable[[Strategy], Strategy],
    _here: Op,
    name: object,
    target: object,
) -> Op | Failure:
    if not isinstance(target, Op):
        raise IRError(f"a pattern or a group is applied to an op, not to {target}")
    try:
        callee = find(_name(name))
    except LookupError as error:
        raise IRError(str(error)) from None
    return how(callee)(target)
