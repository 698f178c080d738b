"""Functions of floats whose results IEEE 754 fixes to the bit."""

from ...ir.mlir.attributes import i1
from ...ir.mlir.kit import (
    BOOL,
    PURE,
    Property,
    Single,
    derived,
    elementwise,
    operand,
    prop,
    result,
    same_type,
)
from ...ir.mlir.kit.constraints import with_element
from ..arith.evaluation import Elementwise
from ..arith.floats import FLOATS
from ..arith.properties import FASTMATH, FASTMATH_SYNTAX

TAIL = f"{FASTMATH_SYNTAX} attr-dict `:` type($result)"


class FloatUnary(
    Elementwise, traits=PURE, syntax=f"$source {TAIL}", relations=[same_type("source", "result")]
):
    source: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class absf(FloatUnary, name="math.absf"):
    """The magnitude."""


class ceil(FloatUnary, name="math.ceil"):
    """Rounds up to an integer."""


class floor(FloatUnary, name="math.floor"):
    """Rounds down to an integer."""


class round(FloatUnary, name="math.round"):
    """Rounds to the nearest integer, ties away from zero."""


class roundeven(FloatUnary, name="math.roundeven"):
    """Rounds to the nearest integer, ties to even."""


class trunc(FloatUnary, name="math.trunc"):
    """Rounds toward zero, to an integer."""


class sqrt(FloatUnary, name="math.sqrt"):
    """The square root."""


class FloatBinary(
    Elementwise,
    traits=PURE,
    syntax=f"$lhs `,` $rhs {TAIL}",
    relations=[same_type("lhs", "rhs", "result")],
):
    lhs: Single = operand(FLOATS)
    rhs: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class copysign(FloatBinary, name="math.copysign"):
    """The magnitude of lhs with the sign of rhs."""


class fma(
    Elementwise,
    name="math.fma",
    traits=PURE,
    syntax=f"$a `,` $b `,` $c {TAIL}",
    relations=[same_type("a", "b", "c", "result")],
):
    """a * b + c, rounded once."""

    a: Single = operand(FLOATS)
    b: Single = operand(FLOATS)
    c: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class clampf(
    Elementwise,
    name="math.clampf",
    traits=PURE,
    syntax=f"$source `to` ` ` `[` $low `,` $high `]` {TAIL}",
    relations=[same_type("source", "low", "high", "result")],
):
    """The nearest number to source from low to high; poison if low is above high."""

    source: Single = operand(FLOATS)
    low: Single = operand(FLOATS)
    high: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class Classification(
    Elementwise,
    traits=PURE,
    syntax="$source attr-dict `:` type($source)",
    relations=[
        derived(
            "result",
            lambda source: with_element(source, i1),
            "source",
            summary="the result has an i1 for each element",
        )
    ],
):
    source: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(elementwise(BOOL))


class isfinite(Classification, name="math.isfinite"):
    """Neither an infinity nor NaN."""


class isinf(Classification, name="math.isinf"):
    """An infinity of either sign."""


class isnan(Classification, name="math.isnan"):
    """Not a number."""


class isnormal(Classification, name="math.isnormal"):
    """Finite, and neither zero nor subnormal."""
