"""Evaluators for the float ops. They fold only where every target returns the same bits."""

import math
from collections.abc import Callable
from fractions import Fraction

from ....ir.mlir.attributes.floats import FORMATS
from ..ops import casts, floats
from ..ops.comparisons import cmpf
from ..ops.elements import limits, signed
from ..ops.elementwise import EVALUATORS, Elementwise, Evaluator, Site, evaluates
from ..ops.predicates import holds_of_floats
from . import ieee


def arithmetic(function: Callable[..., ieee.Exact]) -> Evaluator:
    """An evaluator that rounds the exact result of `function` once."""
    return lambda at, *operands: ieee.computed(function, at.source.format, *operands)


def with_sign(at: Site, bits: int, negative: bool) -> int | None:
    """Set the sign bit and leave all other bits unchanged, even in a NaN."""
    format = at.source.format
    sign: int = 1 << (format.width - 1)
    if not format.signed:
        return None
    if format.specials == "nan is minus zero" and not bits % sign:
        return bits
    return bits % sign + sign * negative


def _passing_over_nan(choose: Callable[..., int]) -> Evaluator:
    def evaluate(at: Site, a: int, b: int) -> int | None:
        format = at.source.format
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
    floats.maxnumf: _passing_over_nan(max),
    floats.minnumf: _passing_over_nan(min),
}
EVALUATORS.update({op.op_name: evaluator for op, evaluator in _TABLE.items()})


@evaluates(floats.negf)
def _negate(at: Site, a: int) -> int | None:
    return with_sign(at, a, not a >> (at.source.width - 1))


@evaluates(cmpf)
def _compare(at: Site, a: int, b: int) -> int:
    decode = at.source.format.decode
    return int(holds_of_floats(at.op.predicate, decode(a), decode(b)))


@evaluates(casts.extf, casts.truncf)
def _convert(at: Site, a: int) -> int | None:
    return ieee.converted(a, at.source.format, at.target.format, getattr(at.op, "rounding", None))


@evaluates(casts.scaling_extf, casts.scaling_truncf)
def _convert_and_scale(at: Site, a: int, scale: int) -> int | None:
    """Folds only if the scale is a power of two and the scaling is exact in the wider type."""
    x, factor = at.source.format.decode(a), at.operands[1].type.format.decode(scale)
    if ieee.is_nan(x) or ieee.exactly(factor, FORMATS["f8E8M0FNU"]) is None:
        return None
    widens = at.source.width < at.target.width
    scaled = ieee.multiply(x, factor) if widens else ieee.divide(x, factor)
    wide = (at.target if widens else at.source).format
    if any(ieee.exactly(each, wide) is None for each in (x, factor, scaled)):
        return None
    return ieee.rounded(scaled, at.target.format, getattr(at.op, "rounding", None))


@evaluates(casts.uitofp)
def _from_unsigned(at: Site, a: int) -> int | None:
    return ieee.rounded(Fraction(a) or 0.0, at.target.format)


@evaluates(casts.sitofp)
def _from_signed(at: Site, a: int) -> int | None:
    return _from_unsigned(at, signed(a, at.source.width))


@evaluates(casts.fptoui, casts.fptosi)
def _to_integer(at: Site, a: int) -> int | None:
    x = at.source.format.decode(a)
    least, greatest = limits(at.target.width, at.op.name == casts.fptosi.op_name)
    return math.trunc(x) if least - 1 < x < greatest + 1 else None
