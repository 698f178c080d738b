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
    """The base class of ops that take two floats, `lhs` and `rhs`, and return the same type."""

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
    """The remainder of lhs / rhs, with the sign of lhs."""


class maximumf(FloatBinary, name="arith.maximumf", traits=COMMUTATIVE):
    """The maximum, or NaN if either operand is NaN. -0.0 is less than 0.0."""


class minimumf(FloatBinary, name="arith.minimumf", traits=COMMUTATIVE):
    """The minimum, or NaN if either operand is NaN. -0.0 is less than 0.0."""


class maxnumf(FloatBinary, name="arith.maxnumf", traits=COMMUTATIVE):
    """The maximum. If one operand is NaN, the result is the other."""


class minnumf(FloatBinary, name="arith.minnumf", traits=COMMUTATIVE):
    """The minimum. If one operand is NaN, the result is the other."""
