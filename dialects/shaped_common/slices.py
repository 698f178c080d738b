"""Slices of tensors and memrefs, described by offsets, sizes and strides."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

from ...ir import IRError, Op
from ...ir.mlir.attributes import Type
from ...ir.mlir.kit import INDEX, Many, Property, operands, prop
from ...ir.mlir.ssa.drafts import Draft, Operand
from .checks import ensure, shape_of, type_of
from .inference import extents, redraft
from .mixed import (
    STATICS,
    Index,
    Mixed,
    MixedListOp,
    Statics,
    as_value,
    check_mixed_list,
    constant_int,
    folded,
    list_syntax,
    same,
    split,
    statics,
)
from .queries import is_size

T = TypeVar("T")
Lists: TypeAlias = tuple[Sequence[Index], Sequence[Index], Sequence[Index]]
"""Offsets, sizes and strides."""

SLICE_SYNTAX = f"`` {list_syntax('offsets')} {list_syntax('sizes')} {list_syntax('strides')}"
"""The declarative syntax of the three lists."""


class OffsetSizeStrideOp(MixedListOp, match_args=False):
    """An op with offsets, sizes and strides, whose dynamic operands follow the op's own."""

    dynamic_offsets: Many = operands(INDEX)
    dynamic_sizes: Many = operands(INDEX)
    dynamic_strides: Many = operands(INDEX)
    static_offsets: Property[Statics] = prop(STATICS)
    static_sizes: Property[Statics] = prop(STATICS)
    static_strides: Property[Statics] = prop(STATICS)
    offsets = Mixed()
    sizes = Mixed()
    strides = Mixed()

    @classmethod
    def _collect_fields(cls) -> None:
        super()._collect_fields()
        cls.fields = {n: cls.fields[n] for n in ("source", "dest", *cls.fields) if n in cls.fields}


class Slice(
    OffsetSizeStrideOp,
    syntax=f"$source {SLICE_SYNTAX} attr-dict `:` type($source) `to` type($result)",
):
    """An op that returns a slice of its source, without the size-1 dimensions listed in `drop`."""

    __match_args__ = ("source", "offsets", "sizes", "strides")

    def __init__(
        self,
        source: Operand,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index] | None = None,
        *,
        drop: Sequence[int] = (),
        type: Type | str | None = None,
    ) -> None:
        type = type or self.infer_type(type_of(source), offsets, sizes, strides, drop=drop)
        self.ir_build(source=source, result=type, **slice_fields(offsets, sizes, strides))

    @classmethod
    def infer_type(
        cls,
        source: Any,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index] | None = None,
        *,
        drop: Sequence[int] = (),
    ) -> Type:
        """The result's type."""
        raise NotImplementedError

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        return redraft(
            op, types, source=operands[0], **slice_fields(*checked_slice(op, operands[0], op.sizes))
        )

    @classmethod
    def _size(cls, op: Op, dimension: int) -> Any:
        return of_kept_dims(op.sizes, op, op.result)[dimension]


def slice_fields(
    offsets: Sequence[Index], sizes: Sequence[Index], strides: Sequence[Index] | None
) -> dict[str, Any]:
    """The arguments of `ir_build` for a slice. The strides default to 1."""
    strides = [1] * len(sizes) if strides is None else strides
    return split(offsets=offsets, sizes=sizes, strides=strides)


def kept_dims(full: Sequence[int | None], reduced: Sequence[int | None]) -> list[int] | None:
    """The dimensions of `full` that remain in the rank-reduced shape `reduced`, or None."""
    left: list[int] = []
    for dimension, size in enumerate(full):
        if len(left) < len(reduced) and size == reduced[len(left)]:
            left.append(dimension)
        elif size != 1:
            return None
    return left if len(left) == len(reduced) else None


def kept_dims_of(op: Any, part: Any) -> list[int]:
    """The dimensions of an op's slice that remain in `part`, its rank-reduced source or result."""
    return kept_dims(op.static_sizes, shape_of(part)) or []


def of_kept_dims(items: Sequence[T], op: Any, part: Any) -> list[T]:
    return [items[dimension] for dimension in kept_dims_of(op, part)]


def without(items: Sequence[T], drop: Sequence[int], sizes: Sequence[Index]) -> list[T]:
    """The items for the dimensions that are not in `drop`."""
    for dimension in drop:
        if not 0 <= dimension < len(sizes) or sizes[dimension] != 1:
            raise IRError(f"cannot drop dimension {dimension}: only a size of 1 can be dropped")
    return [item for dimension, item in enumerate(items) if dimension not in drop]


def dropped_dims(op: Any, part: Any) -> list[int]:
    left = kept_dims_of(op, part)
    return [dimension for dimension in range(len(op.static_sizes)) if dimension not in left]


def check_lists(op: Any, rank: int, offsets: int | None = None) -> None:
    counts = {name: len(getattr(op, f"static_{name}")) for name in ("offsets", "sizes", "strides")}
    for first, second in list(pairwise(counts))[offsets is not None :]:
        ensure(
            counts[first] == counts[second],
            f"expected mixed {first} rank to match mixed {second} rank ({counts[first]} vs "
            f"{counts[second]}) so the rank of the result type is well-formed.",
        )
    check_mixed_list(op, "offsets", rank if offsets is None else offsets, "offset")
    check_mixed_list(op, "sizes", rank, "size")
    check_mixed_list(op, "strides", rank, "stride")
    for name in "offsets", "sizes":
        for number in getattr(op, f"static_{name}"):
            ensure((number or 0) >= 0, f"expected {name} to be non-negative, but got {number}")


def check_bounds(op: Any, whole: Any) -> None:
    rows = zip(shape_of(whole), op.static_offsets, op.static_sizes, op.static_strides)
    for at, (limit, offset, size, stride) in enumerate(rows):
        if limit is None or offset is None:
            continue
        ensure(offset < limit, f"offset {at} is out-of-bounds: {offset} >= {limit}")
        if size is not None and stride is not None:
            last = offset + (size - 1) * stride
            ensure(
                last < limit, f"slice along dimension {at} runs out-of-bounds: {last} >= {limit}"
            )


def folded_slice(op: Op) -> Lists:
    """The offsets, sizes and strides, with constants folded to numbers where that is valid."""
    return folded(op.offsets, 0), folded(op.sizes, 0), folded(op.strides)


def slice_lists(op: Op) -> Lists:
    return op.offsets, op.sizes, op.strides


def same_slice(first: Any, second: Any) -> bool:
    return all(map(same, slice_lists(first), slice_lists(second)))


def is_full_slice(op: Op, whole: Any) -> bool:
    """Whether the slice covers all of `whole`, in order."""
    return (
        all(constant_int(offset) == 0 for offset in op.offsets)
        and all(constant_int(stride) == 1 for stride in op.strides)
        and all(is_size(size, whole, at) for at, size in enumerate(op.sizes))
    )


def checked_slice(op: Any, whole: Any, sizes: Sequence[Index]) -> Lists:
    """The slice with constants folded. Raises `Mismatch` if it is out of bounds in `whole`."""
    offsets, sizes, strides = extents(op.offsets, "offset"), extents(sizes), folded(op.strides)
    rows = zip(shape_of(whole), statics(offsets), statics(sizes), statics(strides))
    for at, (limit, offset, size, stride) in enumerate(rows):
        if limit is None:
            continue
        if not size:
            ensure((offset or 0) <= limit, f"offset {at} is out-of-bounds: {offset} > {limit}")
            if offset == limit:  # an empty slice may start at the end, but only dynamically
                offsets[at] = as_value(op.offsets[at])
            continue
        last = (offset or 0) + (size - 1) * max(stride or 0, 0)
        ensure(last < limit, f"slice along dimension {at} runs out-of-bounds: {last} >= {limit}")
    return offsets, sizes, strides
