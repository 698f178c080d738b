"""The ops of the math dialect."""

from ...ir import Op
from ...ir.mlir.attributes import i1
from ...ir.mlir.kit import (
    BOOL,
    PARTIAL,
    PURE,
    OpDef,
    Property,
    Single,
    derived,
    elementwise,
    operand,
    prop,
    require,
    result,
    same_type,
    shapes_agree,
)
from ...ir.mlir.kit.constraints import with_element
from ..arith.ops.elements import elements
from ..arith.ops.elementwise import Elementwise
from ..arith.ops.floats import FLOATS
from ..arith.ops.integers import INTEGERS
from ..arith.ops.properties import FASTMATH, FASTMATH_SYNTAX

TAIL = f"{FASTMATH_SYNTAX} attr-dict `:` type($result)"


class FloatUnary(
    Elementwise, traits=PURE, syntax=f"$source {TAIL}", relations=[same_type("source", "result")]
):
    source: Single = operand(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=())
    result = result(FLOATS)


class absf(FloatUnary, name="math.absf"):
    """The absolute value."""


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
    """Clamps source to the range from low to high. It is poison if low > high."""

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
    """Whether a float is neither infinite nor NaN."""


class isinf(Classification, name="math.isinf"):
    """Whether a float is infinite."""


class isnan(Classification, name="math.isnan"):
    """Whether a float is NaN."""


class isnormal(Classification, name="math.isnormal"):
    """Whether a float is finite, and neither zero nor subnormal."""


class IntegerUnary(
    Elementwise,
    traits=PURE,
    syntax="$source attr-dict `:` type($result)",
    relations=[same_type("source", "result")],
):
    source: Single = operand(INTEGERS)
    result = result(INTEGERS)


class absi(IntegerUnary, name="math.absi"):
    """The absolute value. The minimum integer maps to itself."""


class ctlz(IntegerUnary, name="math.ctlz"):
    """The number of leading zero bits."""


class cttz(IntegerUnary, name="math.cttz"):
    """The number of trailing zero bits."""


class ctpop(IntegerUnary, name="math.ctpop"):
    """The number of set bits."""


class ipowi(
    Elementwise,
    name="math.ipowi",
    traits=PARTIAL,
    syntax="$lhs `,` $rhs attr-dict `:` type($result)",
    relations=[same_type("lhs", "rhs", "result")],
):
    """lhs ** rhs, both signed. Zero to a negative power is undefined."""

    lhs: Single = operand(INTEGERS)
    rhs: Single = operand(INTEGERS)
    result = result(INTEGERS)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        base, power = map(elements, op.operands)
        if base and 0 not in base.bits:
            return False
        return not power or max(power.bits).bit_length() == power.type.width


# The last bits of the ops below depend on the target's math library, so they are never folded.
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
