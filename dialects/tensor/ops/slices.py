"""Extracting and inserting slices."""

from collections.abc import Sequence
from typing import Any

from ....ir import Op
from ....ir.mlir.attributes import TensorType, Type
from ....ir.mlir.kit import operand, result, same_type
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.kit.refining import cast_to, shared_shape
from ....ir.mlir.ssa.drafts import Draft, Operand
from ....ir.mlir.store.registry import UNKNOWN, definition
from ...shaped_common.checks import TENSOR, ensure, shape_of
from ...shaped_common.inference import extents, redraft
from ...shaped_common.mixed import Index, constant_int, shape_from, statics
from ...shaped_common.slices import (
    SLICE_SYNTAX,
    OffsetSizeStrideOp,
    Slice,
    check_bounds,
    check_lists,
    checked_slice,
    dropped_dims,
    is_full_slice,
    kept_dims,
    kept_dims_of,
    same_slice,
    slice_fields,
    without,
)


def _check_slice(op: Any, part: Any, whole: Any) -> None:
    rank = len(shape_of(whole))
    check_lists(op, rank)
    full = TensorType(op.static_sizes, whole.type.element, whole.type.encoding)
    ensure(len(shape_of(part)) <= rank, "expected rank to be smaller or equal to the other rank.")
    ensure(
        kept_dims(op.static_sizes, shape_of(part)) is not None,
        f"expected type to be '{full}' or a rank-reduced version. (size mismatch)",
    )
    ensure(part.type.element is full.element, f"expected element type to be '{full.element}'")
    check_bounds(op, whole)


class extract_slice(Slice, name="tensor.extract_slice", init=False, match_args=False):
    """A slice: `tensor.extract_slice(t, [i, 0], [1, n], drop=[0])`. Strides default to 1."""

    source = operand(TENSOR)
    result = result(TENSOR)

    @classmethod
    def infer_type(
        cls,
        source: TensorType,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index] | None = None,
        *,
        drop: Sequence[int] = (),
    ) -> TensorType:
        return resized(source, without(shape_from(sizes), drop, sizes))

    @classmethod
    def _check(cls, op: Any) -> None:
        _check_slice(op, op, op.source)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """Folds to the source if the slice is all of it, or to the same slice just inserted."""
        source: Any = op.source
        if source.type is op.type and is_full_slice(op, source):
            return op.operands[0]
        if isinstance(source, insert_slice) and source.source.type is op.type:
            return source.source if same_slice(op, source) else None
        return None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [cls.infer_type(op.type, op.offsets, extents(op.sizes), drop=dropped_dims(op, op))]


def resized(type_: TensorType, shape: Sequence[int | None]) -> TensorType:
    """The type with another shape. A change of rank drops the encoding, which may be per axis."""
    is_same_rank = len(type_.shape or ()) == len(shape)
    return TensorType(
        shape, type_.element, getattr(type_, "encoding", None) if is_same_rank else None
    )


class SliceInsertion(
    OffsetSizeStrideOp,
    syntax=f"$source `into` $dest {SLICE_SYNTAX} attr-dict `:` type($source) `into` type($dest)",
):
    """Inserts `source` into a slice of `dest`. The source may omit dimensions of size 1."""

    __match_args__ = ("source", "dest", "offsets", "sizes", "strides")

    source = operand(TENSOR)
    dest = operand(TENSOR)

    def __init__(
        self,
        source: Operand,
        dest: Operand,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index] | None = None,
    ) -> None:
        self.ir_build(source=source, dest=dest, **slice_fields(offsets, sizes, strides))

    @classmethod
    def _check(cls, op: Any) -> None:
        _check_slice(op, op.source, op.dest)


class insert_slice(
    SliceInsertion,
    name="tensor.insert_slice",
    relations=[same_type("dest", "result")],
    init=False,
    match_args=False,
):
    """`dest` with a slice replaced: `tensor.insert_slice(part, t, [i, 0], [1, n])`."""

    result = result(TENSOR)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """Folds to a source that fills `dest`, or to `dest` if the slice is unchanged or empty."""
        source: Any = op.source
        if source.type is op.type and is_full_slice(op, op.dest):
            return op.operands[0]
        put_back = isinstance(source, extract_slice) and source.source == op.dest
        if (put_back and same_slice(op, source)) or 0 in map(constant_int, op.sizes):
            return op.operands[1]
        return None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [op.dest.type]

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        source, dest = operands[:2]
        sizes, left = extents(op.sizes), kept_dims_of(op, op.source)
        shape = shared_shape(source.type, resized(source.type, statics(sizes[at] for at in left)))
        for at, size in zip(left, shape):
            sizes[at] = sizes[at] if size is None else size
        source = cast_to(source, resized(source.type, shape))
        return redraft(
            op, types, source=source, dest=dest, **slice_fields(*checked_slice(op, dest, sizes))
        )


class parallel_insert_slice(
    SliceInsertion,
    name="tensor.parallel_insert_slice",
    traits=UNKNOWN,
    init=False,
    match_args=False,
):
    """Writes one iteration's part of a result of `scf.forall`."""

    @classmethod
    def verify(cls, op: Op) -> None:
        parent = op.parent.name if op.parent else ""
        ensure(
            parent == "scf.forall.in_parallel" or definition(parent) is None,
            f"expected InParallelOpInterface parent, got: '{parent}'",
        )
        cls._check(op)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return True
