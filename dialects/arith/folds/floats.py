"""Evaluators for the float ops. They fold only where every target returns the same bits."""

import math
from collections.abc import Callable

from ....ir.mlir.attributes.floats import FORMATS, fraction
from ..ops import casts, floats
from ..ops.comparisons import cmpf
from ..ops.elements import limits, signed
from ..ops.elementwise import EVALUATORS, Elementwise, Evaluator, FoldContext, evaluates
from ..ops.predicates import holds_for_floats
from . import ieee


def arithmetic(function: Callable[..., ieee.Exact]) -> Evaluator:
    """An evaluator that rounds the exact result of `function` once."""
    return lambda ctx, *operands: ieee.apply_rounded(function, ctx.source.format, *operands)


def with_sign(ctx: FoldContext, bits: int, negative: bool) -> int | None:
    """Set the sign bit and leave all other bits unchanged, even in a NaN."""
    format = ctx.source.format
    sign: int = 1 << (format.width - 1)
    if not format.signed:
        return None
    if format.specials == "nan is minus zero" and not bits % sign:
        return bits
    return bits % sign + sign * negative


def _ignoring_nan(choose: Callable[..., int]) -> Evaluator:
    def evaluate(ctx: FoldContext, a: int, b: int) -> int | None:
        format = ctx.source.format
        numbers = [bits for bits in (a, b) if not ieee.is_nan(format.decode(bits))]
        if not all(bits in numbers or ieee.is_quiet(bits, format) for bits in (a, b)):
            return None
        if a != b and (not numbers or format.decode(a) == format.decode(b)):
            return None  # the target may return either of two NaNs or two zeros
        return choose(numbers or [a], key=format.decode)

    return evaluate


_TABLE: dict[type[Elementwise], Evaluator] = {
    floats.addf: arithmetic(ieee.add),
    floats.subf: arithmetic(lambda x, y: ieee.add(x, -y)),
    floats.mulf: arithmetic(ieee.multiply),
    floats.divf: arithmetic(ieee.divide),
    floats.remf: arithmetic(ieee.remainder),
    floats.maximumf: arithmetic(lambda x, y: max(x, y, key=ieee.rank)),
    floats.minimumf: arithmetic(lambda x, y: min(x, y, key=ieee.rank)),
    floats.maxnumf: _ignoring_nan(max),
    floats.minnumf: _ignoring_nan(min),
}
EVALUATORS.update({op.op_name: evaluator for op, evaluator in _TABLE.items()})


@evaluates(floats.negf)
def _negate(ctx: FoldContext, a: int) -> int | None:
    return with_sign(ctx, a, not a >> (ctx.source.width - 1))


@evaluates(cmpf)
def _compare(ctx: FoldContext, a: int, b: int) -> int:
    decode = ctx.source.format.decode
    return int(holds_for_floats(ctx.op.predicate, decode(a), decode(b)))


@evaluates(casts.extf, casts.truncf)
def _convert(ctx: FoldContext, a: int) -> int | None:
    return ieee.convert(a, ctx.source.format, ctx.target.format, getattr(ctx.op, "rounding", None))


@evaluates(casts.scaling_extf, casts.scaling_truncf)
def _convert_and_scale(ctx: FoldContext, a: int, scale: int) -> int | None:
    """Folds only if the scale is a power of two and the scaling is exact in the wider type."""
    x, factor = ctx.source.format.decode(a), ctx.operands[1].type.format.decode(scale)
    if ieee.is_nan(x) or ieee.encode_exact(factor, FORMATS["f8E8M0FNU"]) is None:
        return None
    widens = ctx.source.width < ctx.target.width
    scaled = ieee.multiply(x, factor) if widens else ieee.divide(x, factor)
    wide = (ctx.target if widens else ctx.source).format
    if any(ieee.encode_exact(each, wide) is None for each in (x, factor, scaled)):
        return None
    return ieee.rounded(scaled, ctx.target.format, getattr(ctx.op, "rounding", None))


@evaluates(casts.uitofp)
def _from_unsigned(ctx: FoldContext, a: int) -> int | None:
    return ieee.rounded(fraction(a) or 0.0, ctx.target.format)


@evaluates(casts.sitofp)
def _from_signed(ctx: FoldContext, a: int) -> int | None:
    return _from_unsigned(ctx, signed(a, ctx.source.width))


@evaluates(casts.fptoui, casts.fptosi)
def _to_integer(ctx: FoldContext, a: int) -> int | None:
    x = ctx.source.format.decode(a)
    least, greatest = limits(ctx.target.width, ctx.op.name == casts.fptosi.op_name)
    return math.trunc(x) if least - 1 < x < greatest + 1 else None
