"""Casts, and queries on a tensor's shape."""

from typing import Any

from ....ir import Op
from ....ir.mlir.attributes import FloatType, IntegerType, TensorType
from ....ir.mlir.attributes.axes import encoding_implies
from ....ir.mlir.kit import PARTIAL, Constraint, Single, operand, result, shapes_agree
from ...shaped_common.checks import ANY_TENSOR, NOT_RANK_ZERO, implies
from ...shaped_common.queries import Cast, Dim, Rank

_NUMBERS = Constraint(
    "a tensor of integers or floats",
    lambda type_: (
        isinstance(type_, TensorType) and isinstance(type_.element, IntegerType | FloatType)
    ),
)


class cast(Cast, name="tensor.cast", traits=PARTIAL, init=False):
    """Erases or asserts a static rank or static sizes. A false assertion is undefined."""

    source: Single = operand(ANY_TENSOR)
    result = result(ANY_TENSOR)

    @classmethod
    def compatible(cls, source: TensorType, target: TensorType) -> bool:
        return source.element is target.element and shapes_agree(source, target)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        source, target = op.source.type, op.type
        assert isinstance(target, TensorType)
        keeps_encoding = encoding_implies(source.encoding, target.encoding)
        return not (keeps_encoding and implies(source.shape, target.shape))


class bitcast(Cast, name="tensor.bitcast", traits=PARTIAL, init=False):
    """Reinterprets the elements as another type of the same width."""

    source: Single = operand(_NUMBERS)
    result = result(_NUMBERS)

    @classmethod
    def compatible(cls, source: Any, target: Any) -> bool:
        return source.element.width == target.element.width and shapes_agree(source, target)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return cast.can_trap(op)


class dim(Dim, name="tensor.dim", init=False):
    """The size of one dimension: `tensor.dim(t, 0)`."""

    source: Single = operand(ANY_TENSOR & NOT_RANK_ZERO)


class rank(Rank, name="tensor.rank", init=False):
    """The number of dimensions."""

    source: Single = operand(ANY_TENSOR)
