"""Ops that change the shape of a tensor and keep its elements."""

from collections.abc import Sequence
from typing import Any

from ....ir import Op
from ....ir.mlir.attributes import DenseElementsAttr, TensorType, Type
from ....ir.mlir.kit import PARTIAL, Single, elementwise, operand, result
from ....ir.mlir.kit.constraints import INTEGER_OR_INDEX
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import ANY_TENSOR, RANK_ONE, TENSOR, ensure
from ...shaped_common.constants import attribute_of
from ...shaped_common.inference import RecheckedOp, extents
from ...shaped_common.mixed import Index, shape_from, statics
from ...shaped_common.queries import is_size
from ...shaped_common.reshapes import Collapse, Expand, Groups, check_reshape, collapsed
from .creation import from_elements
from .slices import resized


class collapse_shape(Collapse, name="tensor.collapse_shape", init=False):
    """Merges groups of dimensions: `tensor.collapse_shape(t, [[0, 1], [2]])`."""

    source: Single = operand(TENSOR)
    result = result(TENSOR)

    @classmethod
    def infer_type(cls, source: TensorType, groups: Groups) -> TensorType:
        """The result's type, for a source of this type."""
        return resized(source, collapsed(source.shape or (), groups))


class expand_shape(Expand, name="tensor.expand_shape", init=False, match_args=False):
    """Splits dimensions: `tensor.expand_shape(t, [[0, 1]], [n, 4])`."""

    source = operand(TENSOR)
    result = result(TENSOR)

    @classmethod
    def infer_type(cls, source: TensorType, groups: Groups, sizes: Sequence[Index]) -> TensorType:
        """The result's type, for a source of this type."""
        return resized(source, shape_from(sizes))


class reshape(
    RecheckedOp,
    name="tensor.reshape",
    traits=PARTIAL,
    syntax="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
):
    """Reshapes a tensor to the sizes stored in the tensor `shape`."""

    source: Single = operand(ANY_TENSOR)
    shape: Single = operand(TENSOR & RANK_ONE & elementwise(INTEGER_OR_INDEX))
    result = result(ANY_TENSOR)

    def __init__(self, source: Operand, shape: Operand, type: Type | str) -> None:
        self.ir_build(source=source, shape=shape, result=type)

    @classmethod
    def _check(cls, op: Any) -> None:
        check_reshape(op, "tensor")
        counts = {op.source.type.size, op.type.size} - {None}
        ensure(
            len(counts) <= 1,
            "source and destination tensor should have the same number of elements",
        )

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """reshape(t, s) => t, if s must equal the shape of t"""
        source: Any = op.source
        shape: Any = op.shape
        type_: Any = op.type
        if source.type is not type_ or type_.shape is None:
            return None
        own = isinstance(shape, from_elements) and all(
            is_size(size, source, at) for at, size in enumerate(shape.elements)
        )
        forced = type_.size is not None or len(type_.shape) <= 1
        return op.operands[0] if own or forced else None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        shape: Any = op.shape
        if isinstance(shape, from_elements):
            return [resized(op.type, statics(extents(shape.elements)))]
        sizes = attribute_of(shape)
        if not isinstance(sizes, DenseElementsAttr):
            return None
        numbers: Any = sizes.values
        return [resized(op.type, statics(extents(numbers)))]
