"""Arithmetic on floating-point numbers."""

from ....ir.mlir.kit import (
    COMMUTATIVE,
    FLOAT,
    PURE,
    Property,
    Single,
    elementwise,
    operand,
    prop,
    result,
    same_type,
)
from .elementwise import Elementwise
from .properties import FASTMATH, FASTMATH_SYNTAX

FLOATS = elementwise(FLOAT)


class negf(
    Elementwise,
    name="arith.negf",
    traits=PURE,
    syntax=f"$source {FASTMATH_SYNTAX} attr-dict `:` type($result)",
    relations=[same_type("source", "result")],
):
    """-source"""

    source: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class FloatBinary(
    Elementwise,
    traits=PURE,
    syntax=f"$lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($result)",
    relations=[same_type("lhs", "rhs", "result")],
):
    """Any op from two floats, `lhs` and `rhs`, to one of the same type."""

    lhs: Single = operand(FLOATS)
    rhs: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class addf(FloatBinary, name="arith.addf", traits=COMMUTATIVE):
    """lhs + rhs"""


class subf(FloatBinary, name="arith.subf"):
    """lhs - rhs"""


class mulf(FloatBinary, name="arith.mulf", traits=COMMUTATIVE):
    """lhs * rhs"""


class divf(FloatBinary, name="arith.divf"):
    """lhs / rhs"""


class remf(FloatBinary, name="arith.remf"):
    """The remainder that has the sign of lhs."""


class maximumf(FloatBinary, name="arith.maximumf", traits=COMMUTATIVE):
    """The greater, or NaN if either is NaN; -0.0 is below 0.0."""


class minimumf(FloatBinary, name="arith.minimumf", traits=COMMUTATIVE):
    """The lesser, or NaN if either is NaN; -0.0 is below 0.0."""


class maxnumf(FloatBinary, name="arith.maxnumf", traits=COMMUTATIVE):
    """The greater, passing over a NaN."""


class minnumf(FloatBinary, name="arith.minnumf", traits=COMMUTATIVE):
    """The lesser, passing over a NaN."""
