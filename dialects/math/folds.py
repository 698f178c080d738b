"""Evaluators for the math ops. They fold only where every target returns the same bits."""

import math
from collections.abc import Callable
from fractions import Fraction

from ..arith.folds import ieee
from ..arith.folds.floats import arithmetic, with_sign
from ..arith.ops.elements import signed
from ..arith.ops.elementwise import EVALUATORS, Elementwise, Evaluator, FoldContext, evaluates
from . import ops


def _to_integral(magnitude: Callable[[Fraction], int]) -> Evaluator:
    return arithmetic(
        lambda x: x if isinstance(x, float) else ieee.signed_like(abs(magnitude(x)), x)
    )


def _test(holds: Callable[[ieee.Exact], bool]) -> Evaluator:
    return lambda ctx, a: int(holds(ctx.source.format.decode(a)))


def _square_root(x: ieee.Exact) -> ieee.Exact:
    """The square root, or an approximation that rounds to the same value in every format."""
    if x < 0:
        return math.nan
    if isinstance(x, float):
        return x
    scale = 1 << 128  # finer than any format's precision
    square = x.numerator * x.denominator * scale * scale
    root = math.isqrt(square)
    return Fraction(2 * root + (root * root != square), 2 * x.denominator * scale)


_TABLE: dict[type[Elementwise], Evaluator] = {
    ops.ceil: _to_integral(math.ceil),
    ops.floor: _to_integral(math.floor),
    ops.trunc: _to_integral(math.trunc),
    ops.roundeven: _to_integral(round),
    ops.round: _to_integral(lambda x: math.floor(abs(x) + Fraction(1, 2))),
    ops.sqrt: arithmetic(_square_root),
    ops.absf: lambda ctx, a: with_sign(ctx, a, False),
    ops.isnan: _test(ieee.is_nan),
    ops.isinf: _test(ieee.is_infinite),
    ops.isfinite: _test(lambda x: not ieee.is_nan(x) and not ieee.is_infinite(x)),
    ops.absi: lambda ctx, a: abs(signed(a, ctx.source.width)),
    ops.ctlz: lambda ctx, a: ctx.source.width - a.bit_length(),
    ops.cttz: lambda ctx, a: (a & -a).bit_length() - 1 if a else ctx.source.width,
    ops.ctpop: lambda _, a: a.bit_count(),
}
EVALUATORS.update({op.op_name: evaluator for op, evaluator in _TABLE.items()})


@evaluates(ops.fma)
def _fused(ctx: FoldContext, a: int, b: int, c: int) -> int | None:
    format = ctx.source.format
    x, y = format.decode(a), format.decode(b)
    if ieee.is_nan(ieee.multiply(x, y)) and not (ieee.is_nan(x) or ieee.is_nan(y)):
        return None  # a new NaN, which the target may prefer to one in c
    return ieee.apply_rounded(lambda x, y, z: ieee.add(ieee.multiply(x, y), z), format, a, b, c)


@evaluates(ops.copysign)
def _copy_sign(ctx: FoldContext, a: int, b: int) -> int | None:
    format = ctx.source.format
    if format.specials == "nan is minus zero" and ieee.is_nan(format.decode(b)):
        return None  # it has no sign
    return with_sign(ctx, a, b >> (format.width - 1))


@evaluates(ops.isnormal)
def _is_normal(ctx: FoldContext, a: int) -> int:
    format = ctx.source.format
    x, least = format.decode(a), Fraction(2) ** (bool(format.fraction_bits) - format.bias)
    return int(isinstance(x, Fraction) and abs(x) >= least)


@evaluates(ops.clampf)
def _clamp(ctx: FoldContext, a: int, low: int, high: int) -> int | None:
    decode = ctx.source.format.decode
    if not decode(low) <= decode(high) or ieee.is_nan(decode(a)):
        return None
    chosen = max(min(a, high, key=decode), low, key=decode)
    # If 0.0 and -0.0 are both correct results, the choice depends on the target.
    tied = any(other != chosen and decode(other) == decode(chosen) for other in (a, low, high))
    return None if tied else chosen


@evaluates(ops.ipowi)
def _power(ctx: FoldContext, a: int, b: int) -> int | None:
    width = ctx.source.width
    base, power = signed(a, width), signed(b, width)
    if power >= 0 or abs(base) == 1:
        return int(pow(base, abs(power), 1 << width))
    return 0 if base else None
