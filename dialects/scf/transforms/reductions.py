"""Recognising loop-carried values that are reductions, and so allow any iteration order."""

from __future__ import annotations

from ....ir import Op, Value
from .ranges import body, ending

_EXACT = frozenset(
    f"arith.{name}"
    for name in ("addi", "muli", "andi", "ori", "xori", "minsi", "minui", "maxsi", "maxui")
)
_FLOATING = frozenset(
    f"arith.{name}" for name in ("addf", "mulf", "minimumf", "maximumf", "minnumf", "maxnumf")
)


def carry_obstacle(loop: Op, position: int) -> str | None:
    """Why a loop-carried value is not a reduction, or None if it is one.

    A reduction flows from the block argument to the yield, through inner loops and through ops of a
    single associative and commutative kind, and has no other uses.
    """
    value: Value = body(loop).arguments[1 + position]
    what = f"what {value.ir_describe()} carries may depend on the order of iterations"
    entered, kind = [(loop, position)], None
    while entered:
        if not value.has_one_use:
            return f"{what}: {value.ir_describe()} is not used exactly once"
        ((user, index),) = value.uses
        if user.block != value.block:
            return f"{what}: it is used in a nested region"
        if user.name == "scf.for" and index >= 3:
            entered.append((user, index - 3))
            value = body(user).arguments[index - 2]
        elif user == ending(entered[-1][0]):
            left, expected = entered.pop()
            if index != expected:
                return f"{what}: it changes places with another"
            value = left.results[index]
        elif why := _not_reorderable(user, kind := kind or user.name):
            return f"{what}: {why}"
        else:
            value = user.result
    return None


def _not_reorderable(op: Op, kind: str) -> str | None:
    if op.name not in _EXACT | _FLOATING:
        return f"it is updated by {op.ir_describe()}"
    if op.name != kind:
        return f"it goes through both '{kind}' and '{op.name}'"
    if op.name in _FLOATING and "reassoc" not in op.fastmath:
        return f"{op.ir_describe()} lacks fastmath<reassoc>"
    if op.name in ("arith.addi", "arith.muli") and op.overflow:
        return f"{op.ir_describe()} promises no overflow, which another order may break"
    return None
