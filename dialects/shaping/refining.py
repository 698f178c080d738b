"""Helpers for the rules that make a type say more, and cast back to the old one for its users."""

from collections.abc import Callable
from typing import Any

from ...ir.core.errors import IRError
from ...ir.mlir.kit import OpDef
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.ssa.value import Value
from ...ir.mlir.store.registry import definition
from .checks import RANKED
from .queries import Cast


def class_of(op: Op) -> Any:
    return definition(op.name)


def uncast(value: Any, cast: type[Cast]) -> Any:
    """What `value` was before a cast that only forgets; or else `value` itself."""
    if isinstance(value, cast) and not cast.can_trap(value.op):  # type: ignore[attr-defined]
        return value.source
    return value


def rebuilt(op: Op, cast: type[Cast], build: Callable[[], OpDef]) -> Op | None:
    """Replace `op` by what `build` gives, cast to the old type.

    What is undefined with dynamic sizes is often invalid with static ones. Then the op stays.
    """
    try:
        new = build().but(attributes=op.attributes)
        if new.head.types != op.head.types:
            new = cast(new, op.type)
    except IRError:
        return None
    return op.replace(new)


def bypass_cast(op: Op, cast: type[Cast], forgetful: bool = False) -> Op | None:
    """Use a ranked value in place of its cast, in the first operand where that is valid."""
    operands: list[Any] = list(op.operands)
    for at, value in enumerate(operands):
        if isinstance(value, cast) and (not forgetful or uncast(value, cast) != value):
            source: Value = value.source
            proposed = [*operands[:at], source, *operands[at + 1 :]]
            ranked = RANKED.accepts(source.type)
            if ranked and source != value and class_of(op)._would_take(op, proposed):
                return op.set_operand(at, source)
    return None


def join_casts(op: Op) -> Op | None:
    """cast(cast(x)) => cast(x) or x, where one cast can do it"""
    cast, middle = class_of(op), op.source
    if not isinstance(middle, cast) or middle.source in (middle, op.result):
        return None
    if middle.source.type is op.type:
        return op.replace(middle.source)
    direct = cast.compatible(middle.source.type, op.type)
    return op.set_operand(0, middle.source) if direct else None
