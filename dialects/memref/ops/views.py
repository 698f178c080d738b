"""Views: ops that return another memref for the same memory."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ....ir import Draft, IRError, Op
from ....ir.mlir.attributes import MemRefType, StridedLayoutAttr, Type, i8
from ....ir.mlir.kit import INDEX, PURE, memref_of, operand, operands, result
from ....ir.mlir.kit.constraints import exactly
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import ANY_MEMREF, MEMREF, RANK_ONE, ensure, type_of
from ...shaped_common.inference import SizedByOperands
from ...shaped_common.mixed import (
    Index,
    Sizes,
    as_value,
    check_dynamic_sizes,
    list_syntax,
    product,
    shape_from,
    sized,
    statics,
    total,
)
from ...shaped_common.slices import (
    OffsetSizeStrideOp,
    Slice,
    check_bounds,
    check_lists,
    checked_slice,
    dropped_dims,
    is_full_slice,
    kept_dims,
    slice_fields,
    slice_lists,
    without,
)
from .layouts import is_identity, reshaped, strided, strides_of
from .properties import with_effects


def _same_space(source: MemRefType, view: MemRefType, first: str, second: str) -> None:
    ensure(
        source.memory_space is view.memory_space,
        f"different memory spaces specified for {first} type '{source}' "
        f"and {second} memref type '{view}'",
    )


class subview(Slice, name="memref.subview", init=False, match_args=False):
    """A slice of a memref: `memref.subview(m, [i, 0], [1, n], drop=[0])`. Strides default to 1."""

    source = operand(MEMREF)
    result = result(MEMREF)

    @classmethod
    def infer_type(
        cls,
        source: MemRefType,
        offsets: Sequence[Index],
        sizes: Sequence[Index],
        strides: Sequence[Index] | None = None,
        *,
        drop: Sequence[int] = (),
    ) -> MemRefType:
        base = strides_of(source)
        steps = statics([1] * len(sizes) if strides is None else strides)
        if {len(offsets), len(sizes), len(steps)} != {base.rank}:
            raise IRError(f"'memref.subview' op needs {base.rank} offsets, sizes and strides")
        offset = total(base.offset, *map(product, statics(offsets), base.strides))
        scaled = without(list(map(product, steps, base.strides)), drop, sizes)
        shape = without(shape_from(sizes), drop, sizes)
        return reshaped(source, shape, StridedLayoutAttr(scaled, offset))

    @classmethod
    def _check(cls, op: Any) -> None:
        source, found = op.source.type, op.type
        check_lists(op, len(source.shape))
        _same_space(source, found, "base memref", "subview")
        has_strides = strided(source) is not None
        full = (
            cls.infer_type(source, *slice_lists(op))
            if has_strides
            else reshaped(source, op.static_sizes)
        )
        wanted = f"expected result type to be '{full}' or a rank-reduced version."
        ensure(
            len(found.shape) <= len(source.shape),
            "expected result rank to be smaller or equal to the source rank",
        )
        ensure(
            kept_dims(op.static_sizes, found.shape) is not None,
            f"{wanted} (mismatch of result sizes), but got '{found}'",
        )
        ensure(
            source.element is found.element,
            f"expected result element type to be '{source.element}'",
        )
        if has_strides and (layout := strided(found)):
            expected = strides_of(full)
            left = without(expected.strides, _dropped(op, expected, layout), op.static_sizes)
            fits = layout.offset == expected.offset and tuple(left) == layout.strides
            ensure(fits, f"{wanted} (mismatch of result layout), but got '{found}'")
        check_bounds(op, op.source)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """subview(m) => m, if the slice covers all of m and the type is unchanged"""
        return (
            op.operands[0] if op.source.type is op.type and is_full_slice(op, op.source) else None
        )

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        lists = checked_slice(op, op.source, op.sizes)
        if _is_ambiguous(op):
            return None  # `op` has its new source already, so only `with_types` can tell
        return [cls.infer_type(op.source.type, *lists, drop=dropped_dims(op, op))]

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        if _is_ambiguous(op) and not op.type.is_resolved:
            lists = checked_slice(op, operands[0], op.sizes)
            types = [cls.infer_type(operands[0].type, *lists, drop=subview_dropped_dims(op))]
        draft = super().with_types(op, operands, types)
        if len(types[0].shape) < len(op.sizes):
            require_same_strides(op, draft)
        return draft


def _is_ambiguous(op: Any) -> bool:
    """Whether a subview drops some of its dimensions of size 1, but not all."""
    return bool(0 < len(op.static_sizes) - len(op.type.shape) < op.static_sizes.count(1))


def _dropped(op: Any, full: StridedLayoutAttr, found: StridedLayoutAttr) -> list[int]:
    """The dimensions of size 1 to drop from the strides `full`, to leave those in `found`.

    If several have the same stride, MLIR takes the first ones to be dropped.
    """
    spare = Counter(full.strides) - Counter(found.strides)
    all_go = op.static_sizes.count(1) + found.rank == full.rank
    dimensions = []
    for at, (size, stride) in enumerate(zip(op.static_sizes, full.strides)):
        if size == 1 and (all_go or spare[stride] > 0):
            spare[stride] -= 1
            dimensions.append(at)
    return dimensions


def subview_dropped_dims(op: Any) -> list[int]:
    """The dimensions that a subview drops. Only the strides tell two of size 1 apart."""
    full = subview.infer_type(op.source.type, *slice_lists(op))
    return _dropped(op, strides_of(full), strides_of(op.type))


def require_same_strides(old: Op, new: Any) -> None:
    """Raise unless a rebuilt subview keeps the dimensions of `old`, or ones of equal stride."""
    full = strides_of(subview.infer_type(new.source.type, *slice_lists(new))).strides
    dropped = map(subview_dropped_dims, (old, new))
    before, after = ([at for at in range(len(full)) if at not in each] for each in dropped)
    if any(a != b and (full[a] is None or full[a] != full[b]) for a, b in zip(before, after)):
        raise IRError("the type of the subview would not say which dimension it drops")


class reinterpret_cast(
    OffsetSizeStrideOp,
    name="memref.reinterpret_cast",
    traits=PURE,
    syntax=f"$source `to` `offset` `` `:` {list_syntax('offsets')} `` `,` `sizes` `` `:` "
    f"{list_syntax('sizes')} `` `,` `strides` `` `:` {list_syntax('strides')} "
    "attr-dict `:` type($source) `to` type($result)",
):
    """Views the buffer of `source` with a new offset, sizes and strides. `offsets` has one item."""

    __match_args__ = ("source", "offsets", "sizes", "strides")

    source = operand(ANY_MEMREF)
    result = result(MEMREF)

    def __init__(
        self,
        source: Operand,
        offset: Index,
        sizes: Sequence[Index],
        strides: Sequence[Index],
        *,
        type: Type | str | None = None,
    ) -> None:
        if type is None:
            if len(sizes) != len(strides):
                raise IRError("'memref.reinterpret_cast' op needs a stride for each size")
            layout = StridedLayoutAttr(statics(strides), *statics([offset]))
            base: Any = source.type
            type = reshaped(base, shape_from(sizes), layout)
        self.ir_build(source=source, result=type, **slice_fields([offset], sizes, strides))

    @classmethod
    def _check(cls, op: Any) -> None:
        source, found = op.source.type, op.type
        check_lists(op, len(found.shape), offsets=1)
        _same_space(source, found, "source", "result")
        ensure(
            source.element is found.element,
            "different element types specified for source and result",
        )
        claims = [("size", found.shape, op.static_sizes)]
        if layout := strided(found):
            claims.append(("offset", [layout.offset], op.static_offsets))
            claims.append(("stride", layout.strides, op.static_strides))
        for noun, claimed, given in claims:
            for at, (claim, number) in enumerate(zip(claimed, given)):
                ensure(
                    claim in (None, number),
                    f"expected result type with {noun} = {'dynamic' if number is None else number} "
                    f"instead of {claim}{f' in dim = {at}' * (noun != 'offset')}",
                )

    @classmethod
    def _size(cls, op: Op, dimension: int) -> Any:
        return op.sizes[dimension]

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return False


class view(
    SizedByOperands,
    name="memref.view",
    traits=with_effects(),
    syntax="$source `[` $byte_shift `]` `` `[` $dynamic_sizes `]` attr-dict "
    "`:` type($source) `to` type($result)",
):
    """Views a byte buffer as another element type: `memref.view(buffer, 16, [4, n], "f32")`."""

    __match_args__ = ("source", "byte_shift", "sizes")

    source = operand(memref_of(exactly(i8)) & RANK_ONE)
    byte_shift = operand(INDEX)
    dynamic_sizes = operands(INDEX)
    result = result(MEMREF)
    sizes = Sizes()

    def __init__(
        self,
        source: Operand,
        byte_shift: Index,
        shape: Type | str | Sequence[Index],
        rest: Type | str | Iterable[Operand] = (),
        /,
    ) -> None:
        space = getattr(type_of(source), "memory_space", None)
        type_, sizes = sized(self.op_name, partial(MemRefType, memory_space=space), shape, rest)
        self.ir_build(
            source=source, byte_shift=as_value(byte_shift), dynamic_sizes=sizes, result=type_
        )

    @classmethod
    def _check(cls, op: Any) -> None:
        for role, each in ("base", op.source.type), ("result", op.type):
            ensure(is_identity(each), f"unsupported map for {role} memref type '{each}'")
        _same_space(op.source.type, op.type, "base memref", "view")
        check_dynamic_sizes(op)
