"""The meaning of the float ops, by their names in arith and math."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import z3
from z3 import RNA, RNE, RTN, RTP, RTZ, And, If, Not, Or, fpIsInf, fpIsNaN, fpRoundToIntegral

from ....backends.runtime.elementary import FUNCTIONS
from ....ir.mlir.attributes.floats import FloatFormat
from .terms import (
    Condition,
    Scalar,
    Term,
    bit,
    bits_of,
    choose,
    constant,
    is_constant,
    uninterpreted,
    width_of,
)

ROUNDINGS = {
    None: RNE,
    "to_nearest_even": RNE,
    "downward": RTN,
    "upward": RTP,
    "toward_zero": RTZ,
    "to_nearest_away": RNA,
}


def _number(value: int, sort: Any) -> Term:
    """The nearest float, or infinity."""
    format = FloatFormat(sort.ebits(), sort.sbits() - 1, (1 << sort.ebits() - 1) - 1)
    return constant(format.encode(value), sort).term


def _ordered(a: Term, b: Term) -> list[Term]:
    """The operands of a commutative op in one order, since Z3 is slow to see that it commutes."""
    return sorted((a, b), key=lambda term: term.hash())


def _library(name: str) -> Callable[..., Term]:
    return lambda a, *rest: uninterpreted(name, a.sort(), a, *rest)


def _remainder(a: Term, b: Term) -> Term:
    """C's `fmod`. Z3 cannot solve for IEEE's remainder, so that is used only on constants."""
    if not (is_constant(a) and is_constant(b)):
        return _library("remf")(a, b)
    nearest = z3.fpRem(z3.fpAbs(a), z3.fpAbs(b))
    size = If(
        z3.fpLT(nearest, _number(0, a.sort())), z3.fpAdd(RNE(), nearest, z3.fpAbs(b)), nearest
    )
    return If(z3.fpIsNegative(a), z3.fpNeg(size), size)


VALUES: dict[str, Callable[..., Any]] = {
    **{name: _library(name) for name in (*FUNCTIONS, "fpowi")},
    "addf": lambda a, b: z3.fpAdd(RNE(), *_ordered(a, b)),
    "subf": lambda a, b: z3.fpSub(RNE(), a, b),
    "mulf": lambda a, b: z3.fpMul(RNE(), *_ordered(a, b)),
    "divf": lambda a, b: z3.fpDiv(RNE(), a, b),
    "remf": _remainder,
    "fma": lambda a, b, c: z3.fpFMA(RNE(), a, b, c),
    "sqrt": lambda a: z3.fpSqrt(RNE(), a),
    "rsqrt": lambda a: z3.fpDiv(RNE(), _number(1, a.sort()), z3.fpSqrt(RNE(), a)),
    "sincos": lambda a: (_library("sin")(a), _library("cos")(a)),
    "ceil": lambda a: fpRoundToIntegral(RTP(), a),
    "floor": lambda a: fpRoundToIntegral(RTN(), a),
    "trunc": lambda a: fpRoundToIntegral(RTZ(), a),
    "round": lambda a: fpRoundToIntegral(RNA(), a),
    "roundeven": lambda a: fpRoundToIntegral(RNE(), a),
    "isnan": lambda a: bit(fpIsNaN(a)),
    "isinf": lambda a: bit(fpIsInf(a)),
    "isfinite": lambda a: bit(Not(Or(fpIsNaN(a), fpIsInf(a)))),
    "isnormal": lambda a: bit(z3.fpIsNormal(a)),
}
"""The ops that compute their result. If it is a NaN, it has the bits of `made_nan`."""

CASTS: dict[str, Callable[[Any, Term, Any], Term]] = {
    "extf": z3.fpFPToFP,
    "truncf": z3.fpFPToFP,
    "sitofp": z3.fpSignedToFP,
    "uitofp": z3.fpUnsignedToFP,
    "fptosi": lambda _, a, sort: z3.fpToSBV(RTZ(), a, sort),
    "fptoui": lambda _, a, sort: z3.fpToUBV(RTZ(), a, sort),
}
"""Each takes a rounding mode, the operand and the sort of the result."""


def made_nan(name: str, sort: Any, operands: Sequence[Scalar]) -> Term:
    """The bits of a NaN that an op makes: it is quiet, and the rest depends on the machine."""
    quiet = (1 << sort.ebits() + 1) - 1 << sort.sbits() - 2
    bits = z3.BitVecSort(width_of(sort))
    return uninterpreted(f"NaN of {name}", bits, *map(bits_of, operands)) | quiet


def _sign_bit(x: Scalar) -> int:
    return 1 << int(x.nan.size()) - 1


def _negate(x: Scalar) -> Scalar:
    return Scalar(z3.fpNeg(x.term), nan=x.nan ^ _sign_bit(x))


def _absolute(x: Scalar) -> Scalar:
    return Scalar(z3.fpAbs(x.term), nan=x.nan & _sign_bit(x) - 1)


def _is_negative(x: Scalar) -> Condition:
    return If(fpIsNaN(x.term), x.nan < 0, z3.fpIsNegative(x.term))


def _is_below(a: Term, b: Term) -> Condition:
    """a < b, where -0.0 is below 0.0."""
    return Or(z3.fpLT(a, b), And(z3.fpIsNegative(a), z3.fpIsPositive(b)))


def _maximum(a: Scalar, b: Scalar) -> Scalar:
    return choose(And(Not(fpIsNaN(a.term)), Or(fpIsNaN(b.term), _is_below(a.term, b.term))), b, a)


def _minimum(a: Scalar, b: Scalar) -> Scalar:
    return choose(And(Not(fpIsNaN(a.term)), Or(fpIsNaN(b.term), _is_below(b.term, a.term))), b, a)


def _ignoring_nan(extreme: Callable[[Scalar, Scalar], Scalar]) -> Callable[..., Scalar]:
    return lambda a, b: choose(fpIsNaN(b.term), a, choose(fpIsNaN(a.term), b, extreme(a, b)))


COPIES: dict[str, Callable[..., Scalar]] = {
    "negf": _negate,
    "absf": _absolute,
    "copysign": lambda x, y: choose(_is_negative(y), _negate(_absolute(x)), _absolute(x)),
    "maximumf": _maximum,
    "minimumf": _minimum,
    "maxnumf": _ignoring_nan(_maximum),
    "minnumf": _ignoring_nan(_minimum),
    "clampf": lambda x, low, high: _maximum(_minimum(x, high), low),
}
"""The ops that return an operand, perhaps with another sign, and so keep the bits of a NaN."""

_RELATIONS: dict[str, Callable[[Term, Term], Condition]] = {
    "eq": z3.fpEQ,
    "lt": z3.fpLT,
    "le": z3.fpLEQ,
    "gt": z3.fpGT,
    "ge": z3.fpGEQ,
    "ne": lambda a, b: Or(z3.fpLT(a, b), z3.fpGT(a, b)),
}


def compare(predicate: str, a: Term, b: Term) -> Condition:
    unordered = Or(fpIsNaN(a), fpIsNaN(b))
    special = {"false": False, "true": True, "ord": Not(unordered), "uno": unordered}
    if predicate in special:
        return special[predicate]
    holds = _RELATIONS[predicate[1:]](a, b)
    return holds if predicate[0] == "o" else Or(unordered, holds)


def _is_outside(a: Term, start: int, end: int) -> Condition:
    whole, low, high = fpRoundToIntegral(RTZ(), a), _number(start, a.sort()), _number(end, a.sort())
    return Or(fpIsNaN(a), fpIsInf(a), z3.fpLT(whole, low), z3.fpGEQ(whole, high))


POISON: dict[tuple[str, str | None], Callable[..., Condition]] = {
    ("fptosi", None): lambda r, a: _is_outside(a, -(1 << r.size() - 1), 1 << r.size() - 1),
    ("fptoui", None): lambda r, a: _is_outside(a, 0, 1 << r.size()),
    ("clampf", None): lambda r, x, low, high: z3.fpGT(low, high),
}
"""When an op is poison. Each takes the result and then the operands."""

EXCLUDED = {"nnan": fpIsNaN, "ninf": fpIsInf}
"""With one of these flags, an op is poison if an operand or the result is of that class."""
