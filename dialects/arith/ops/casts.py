"""Type conversions. Each builder takes the result type: `arith.extsi(x, "i64")`."""

from ....ir import Op
from ....ir.mlir.attributes import TensorType, index
from ....ir.mlir.kit import (
    FLOAT,
    INTEGER,
    PURE,
    Mismatch,
    Property,
    Result,
    Single,
    elementwise,
    memref_of,
    operand,
    prop,
    require,
    result,
    shapes_agree,
)
from ....ir.mlir.kit.constraints import INTEGER_OR_INDEX, element_of
from .elements import width_of
from .elementwise import Elementwise
from .floats import FLOATS
from .integers import INTEGERS
from .properties import FASTMATH, FASTMATH_SYNTAX, OVERFLOW, OVERFLOW_SYNTAX, ROUNDING

_SIZED = elementwise(INTEGER)
_INDEXABLE = INTEGERS | memref_of(INTEGER_OR_INDEX)
_BITS = elementwise(INTEGER | FLOAT) | memref_of(INTEGER | FLOAT)
_TYPES = "attr-dict `:` type($source) `to` type($result)"
_SCALED_TYPES = "attr-dict `:` type($source) `,` type($scale) `to` type($result)"


_WIDER = require(
    lambda a, b: width_of(a) < width_of(b), "source", "result", summary="the result is wider"
)
_NARROWER = require(
    lambda a, b: width_of(a) > width_of(b), "source", "result", summary="the result is narrower"
)
_AS_WIDE = require(
    lambda a, b: width_of(a) == width_of(b), "source", "result", summary="the widths are equal"
)
_ONE_INDEX = require(
    lambda a, b: (element_of(a) is index) != (element_of(b) is index),
    "source",
    "result",
    summary="exactly one side is an index",
)
_SCALE_FITS = require(
    lambda a, scale: element_of(scale) is scale or shapes_agree(a, scale),
    "source",
    "scale",
    summary="the scale is a scalar or has the source's shape",
)


class Cast(
    Elementwise,
    traits=PURE,
    syntax=f"$source {_TYPES}",
    relations=[require(shapes_agree, "source", "result", summary="the shapes agree")],
):
    """The base class of ops that convert each element of `source` to another type."""

    @classmethod
    def verify(cls, op: Op) -> None:
        source, target = op.operands[0].type, op.type
        if not isinstance(source, TensorType) or not isinstance(target, TensorType):
            return
        if source.shape != target.shape:
            raise Mismatch("failed to verify that input and output have the same tensor dimensions")
        if source.encoding is not target.encoding:
            raise Mismatch(
                f"operand type '{source}' and result type '{target}' are cast incompatible"
            )


class Extension(Cast, relations=[_WIDER]):
    source: Single = operand(_SIZED)
    result: Result = result(_SIZED)


class extui(Extension, name="arith.extui"):
    """Zero-extends an integer."""


class extsi(Extension, name="arith.extsi"):
    """Sign-extends an integer."""


class trunci(
    Cast, name="arith.trunci", syntax=f"$source {OVERFLOW_SYNTAX} {_TYPES}", relations=[_NARROWER]
):
    """Truncates an integer to its low bits."""

    source: Single = operand(_SIZED)
    result: Result = result(_SIZED)
    overflow: Property[frozenset[str]] = prop(OVERFLOW, key="overflowFlags", default=())


class extf(
    Cast, name="arith.extf", syntax=f"$source {FASTMATH_SYNTAX} {_TYPES}", relations=[_WIDER]
):
    """Converts a float to a wider type."""

    source: Single = operand(FLOATS)
    result: Result = result(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=None)


class truncf(
    Cast,
    name="arith.truncf",
    syntax=f"$source ($rounding^)? {FASTMATH_SYNTAX} {_TYPES}",
    relations=[_NARROWER],
):
    """Rounds a float to a narrower type."""

    source: Single = operand(FLOATS)
    result: Result = result(FLOATS)
    rounding: Property[str | None] = prop(ROUNDING, key="roundingmode", default=None)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=None)


class scaling_extf(
    Cast,
    name="arith.scaling_extf",
    syntax=f"$source `,` $scale {FASTMATH_SYNTAX} {_SCALED_TYPES}",
    relations=[_WIDER, _SCALE_FITS],
):
    """Converts a float to a wider type, and multiplies it by the power of two `scale`."""

    source: Single = operand(FLOATS)
    scale: Single = operand(FLOATS)
    result: Result = result(FLOATS)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=None)


class scaling_truncf(
    Cast,
    name="arith.scaling_truncf",
    syntax=f"$source `,` $scale ($rounding^)? {FASTMATH_SYNTAX} {_SCALED_TYPES}",
    relations=[_NARROWER, _SCALE_FITS],
):
    """Divides a float by the power of two `scale`, and rounds it to a narrower type."""

    source: Single = operand(FLOATS)
    scale: Single = operand(FLOATS)
    result: Result = result(FLOATS)
    rounding: Property[str | None] = prop(ROUNDING, key="roundingmode", default=None)
    fastmath: Property[frozenset[str]] = prop(FASTMATH, default=None)


class IntegerToFloat(Cast):
    source: Single = operand(_SIZED)
    result: Result = result(FLOATS)


class uitofp(IntegerToFloat, name="arith.uitofp"):
    """Converts an unsigned integer to the nearest float."""


class sitofp(IntegerToFloat, name="arith.sitofp"):
    """Converts a signed integer to the nearest float."""


class FloatToInteger(Cast):
    source: Single = operand(FLOATS)
    result: Result = result(_SIZED)


class fptoui(FloatToInteger, name="arith.fptoui"):
    """Converts a float to an unsigned integer, rounding toward zero."""


class fptosi(FloatToInteger, name="arith.fptosi"):
    """Converts a float to a signed integer, rounding toward zero."""


class IndexCast(Cast, relations=[_ONE_INDEX]):
    source: Single = operand(_INDEXABLE)
    result: Result = result(_INDEXABLE)


class index_cast(IndexCast, name="arith.index_cast"):
    """Converts to or from `index`, truncating or sign-extending."""


class index_castui(IndexCast, name="arith.index_castui"):
    """Converts to or from `index`, truncating or zero-extending."""


class bitcast(Cast, name="arith.bitcast", relations=[_AS_WIDE]):
    """Reinterprets the bits of a value as another type of the same width."""

    source: Single = operand(_BITS)
    result: Result = result(_BITS)
