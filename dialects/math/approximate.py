"""Functions whose last bits depend on the target's maths library, and which so never fold."""

from ...ir.mlir.kit import (
    PURE,
    OpDef,
    Property,
    Single,
    operand,
    prop,
    require,
    result,
    same_type,
    shapes_agree,
)
from ..arith.floats import FLOATS
from ..arith.integers import INTEGERS
from ..arith.properties import FASTMATH, FASTMATH_SYNTAX
from .floats import FloatBinary, FloatUnary


class acos(FloatUnary, name="math.acos"):
    """The inverse cosine."""


class acosh(FloatUnary, name="math.acosh"):
    """The inverse hyperbolic cosine."""


class asin(FloatUnary, name="math.asin"):
    """The inverse sine."""


class asinh(FloatUnary, name="math.asinh"):
    """The inverse hyperbolic sine."""


class atan(FloatUnary, name="math.atan"):
    """The inverse tangent."""


class atanh(FloatUnary, name="math.atanh"):
    """The inverse hyperbolic tangent."""


class cbrt(FloatUnary, name="math.cbrt"):
    """The cube root."""


class cos(FloatUnary, name="math.cos"):
    """The cosine."""


class cosh(FloatUnary, name="math.cosh"):
    """The hyperbolic cosine."""


class erf(FloatUnary, name="math.erf"):
    """The error function."""


class erfc(FloatUnary, name="math.erfc"):
    """1 - erf(source)"""


class exp(FloatUnary, name="math.exp"):
    """e ** source"""


class exp2(FloatUnary, name="math.exp2"):
    """2 ** source"""


class expm1(FloatUnary, name="math.expm1"):
    """e ** source - 1"""


class log(FloatUnary, name="math.log"):
    """The natural logarithm."""


class log10(FloatUnary, name="math.log10"):
    """The logarithm to base 10."""


class log1p(FloatUnary, name="math.log1p"):
    """log(1 + source)"""


class log2(FloatUnary, name="math.log2"):
    """The logarithm to base 2."""


class rsqrt(FloatUnary, name="math.rsqrt"):
    """1 / sqrt(source)"""


class sin(FloatUnary, name="math.sin"):
    """The sine."""


class sinh(FloatUnary, name="math.sinh"):
    """The hyperbolic sine."""


class tan(FloatUnary, name="math.tan"):
    """The tangent."""


class tanh(FloatUnary, name="math.tanh"):
    """The hyperbolic tangent."""


class atan2(FloatBinary, name="math.atan2"):
    """The angle of the point (rhs, lhs)."""


class powf(FloatBinary, name="math.powf"):
    """lhs ** rhs"""


class fpowi(
    OpDef,
    name="math.fpowi",
    traits=PURE,
    syntax=f"$lhs `,` $rhs {FASTMATH_SYNTAX} attr-dict `:` type($lhs) `,` type($rhs)",
    relations=[
        same_type("lhs", "result"),
        require(shapes_agree, "lhs", "rhs", summary="the shapes agree"),
    ],
):
    """A float to the power of a signed integer."""

    lhs: Single = operand(FLOATS)
    rhs: Single = operand(INTEGERS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class sincos(
    OpDef,
    name="math.sincos",
    traits=PURE,
    syntax=f"$source {FASTMATH_SYNTAX} attr-dict `:` type($source)",
    relations=[same_type("source", "sin", "cos")],
):
    """The sine and the cosine."""

    source: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    sin = result(FLOATS)
    cos = result(FLOATS)
