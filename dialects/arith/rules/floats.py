"""Algebraic identities of floats.

As in LLVM, an identity such as x * 1.0 => x is applied even though x may be a signalling NaN.
"""

import math

from ....ir import Op, Value
from ..folds import ieee
from ..ops.elements import splat
from ..ops.floats import addf, divf, maximumf, maxnumf, minimumf, minnumf, mulf, negf, subf
from .casts import format_of
from .equations import Replacement, class_of, defining_op, equation


@equation(addf, subf)
def add_float_zero(op: Op) -> Replacement:
    """x + -0.0 => x and x - 0.0 => x; with the flag `nsz`, for either zero"""
    x, y = op.operands
    if (zero := _number(y)) is None or zero != 0:
        return None
    return x if ieee.is_negative(zero) == isinstance(op, addf) or "nsz" in op.fastmath else None


@equation(mulf, divf)
def times_float_one(op: Op) -> Replacement:
    """x * 1.0 => x and x / 1.0 => x"""
    x, y = op.operands
    return x if _number(y) == 1 else None


@equation(mulf)
def times_float_zero(op: Op) -> Replacement:
    """x * 0.0 => 0.0, with the flags `nnan` and `nsz`"""
    zero = op.operands[1]
    return zero if _number(zero) == 0 and {"nnan", "nsz"} <= op.fastmath else None


@equation(negf)
def negate_twice(op: Op) -> Replacement:
    """-(-x) => x"""
    inner = defining_op(op.operands[0], class_of(op))
    return inner.operands[0] if inner else None


@equation(mulf, divf)
def cancel_signs(op: Op) -> Replacement:
    """-x * -y => x * y and -x / -y => x / y, with the flag `nnan` (a NaN would change sign)"""
    if "nnan" not in op.fastmath:
        return None
    left, right = (defining_op(value, negf) for value in op.operands)
    return class_of(op)(*left.operands, *right.operands, op.fastmath) if left and right else None


@equation(maximumf, minimumf, maxnumf, minnumf)
def extreme_of_self(op: Op) -> Replacement:
    """max(x, x) => x and min(x, x) => x"""
    x, y = op.operands
    return x if x == y else None


@equation(maximumf, minimumf)
def extreme_with_infinity(op: Op) -> Replacement:
    """maximumf(x, -inf) => x and minimumf(x, inf) => x"""
    x, y = op.operands
    return x if _number(y) == (-math.inf if isinstance(op, maximumf) else math.inf) else None


@equation(maxnumf, minnumf)
def pass_over_nan(op: Op) -> Replacement:
    """maxnumf(x, NaN) => x and minnumf(x, NaN) => x, if the NaN is quiet"""
    x, y = op.operands
    if (bits := splat(y)) is None:
        return None
    format = format_of(y.type)
    return x if ieee.is_nan(format.decode(bits)) and ieee.is_quiet(bits, format) else None


def _number(value: Value) -> ieee.Exact | None:
    bits = splat(value)
    return None if bits is None else format_of(value.type).decode(bits)


RULES = (
    add_float_zero,
    times_float_one,
    times_float_zero,
    negate_twice,
    cancel_signs,
    extreme_of_self,
    extreme_with_infinity,
    pass_over_nan,
)
