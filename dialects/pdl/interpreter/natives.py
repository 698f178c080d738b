"""Native functions: calling the ones that a pattern names, and the built-in rewrites."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from ....drivers import greedy
from ....ir import Draft, Failure, IRError, Op, ParseError, Value
from ....ir.core.handle import find_label
from ....ir.core.scalars import from_numpy
from ....ir.core.signatures import signature
from ....ir.mlir.attributes import StringAttr, SymbolRefAttr, as_attribute, as_type
from ....ir.mlir.ssa.drafts import DraftResult
from ....strategies import Strategy, repeat, try_
from ....strategies.groups import unknown
from ..ops.types import ATTRIBUTE, OPERATION, TYPE, element_of
from .model import Instruction, Pattern

Natives: TypeAlias = Mapping[str, Callable[..., Any]]


def call(pattern: Pattern, inst: Instruction, natives: Natives, arguments: list[Any]) -> Any:
    what = "native constraint" if inst.kind == "apply_native_constraint" else "native rewrite"
    if inst.name not in natives:
        raise pattern.error(inst, unknown(what, str(inst.name), natives))
    function = natives[str(inst.name)]
    try:
        return from_numpy(function(*arguments))
    except TypeError:
        try:
            signature(function).bind(*arguments)
        except TypeError as error:
            problem = f"the {what} '{inst.name}' cannot take {len(arguments)} arguments: {error}"
            raise pattern.error(inst, problem) from None
        except ValueError:  # it has no signature
            pass
        raise


def outputs(pattern: Pattern, inst: Instruction, returned: Any) -> list[Any]:
    """Convert what a native function returned to the pdl types of the instruction's results."""
    count = len(inst.outputs)
    items = [returned] if count == 1 else returned
    if not isinstance(items, list | tuple) or len(items) != count:
        raise pattern.error(inst, f"'{inst.name}' must return {count} results, not {returned!r}")
    found = []
    for variable, given in zip(inst.outputs, items):
        kind = pattern.pdl_types[variable]
        element = element_of(kind)
        try:
            if element is kind:
                found.append(_coerce(kind, given))
            else:
                found.append(tuple(_coerce(element, each) for each in given))
        except (TypeError, IRError, ParseError):
            raise pattern.error(
                inst, f"'{inst.name}' must return a {kind}, not {given!r}"
            ) from None
    return found


def _coerce(kind: object, given: Any) -> Any:
    if kind is ATTRIBUTE:
        return as_attribute(given)
    if kind is TYPE:
        return as_type(given)
    if isinstance(given, Op | Draft):
        if kind is OPERATION:
            return given
        if len(given.results) == 1:
            return given.results[0]
    elif kind is not OPERATION and isinstance(given, Value | DraftResult):
        return given
    raise TypeError(given)


LABEL, LABELLED = "stratagem.label", "stratagem.labelled"

CALLS: dict[str, Callable[[Strategy], Strategy]] = {
    "stratagem.apply": lambda callee: callee,
    "stratagem.try": try_,
    "stratagem.repeat": repeat,
    "stratagem.greedy": lambda callee: greedy(callee, dce=False),
}

BUILT_IN = frozenset([LABEL, LABELLED, *CALLS])


def built_ins(find: Callable[[str], Strategy]) -> dict[str, Callable[..., Any]]:
    """The built-in rewrites. Each takes the root in the latest version, then its operands."""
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
