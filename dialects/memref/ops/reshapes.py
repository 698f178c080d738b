"""Views that regroup or reorder dimensions."""

from collections.abc import Sequence
from typing import Any

from ....ir import IRError, Op
from ....ir.mlir.attributes import (
    AffineDim,
    AffineMapAttr,
    Attribute,
    MemRefType,
    StridedLayoutAttr,
    Type,
)
from ....ir.mlir.kit import PURE, Kind, Property, Single, memref_of, operand, prop, result
from ....ir.mlir.kit.constraints import INTEGER_OR_INDEX
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.text import Parser, Printer
from ...shaped_common.checks import (
    ANY_MEMREF,
    MEMREF,
    RANK_ONE,
    CheckedOp,
    ensure,
    shape_of,
    type_of,
)
from ...shaped_common.mixed import Index, Statics, product, shape_from
from ...shaped_common.reshapes import (
    Collapse,
    Expand,
    Groups,
    check_reshape,
    collapsed,
    require_groups,
)
from .layouts import is_identity, reshaped, strided, strides_of
from .properties import with_effects


class collapse_shape(Collapse, name="memref.collapse_shape", traits=with_effects(), init=False):
    """Merges groups of contiguous dimensions: `memref.collapse_shape(m, [[0, 1], [2]])`."""

    source: Single = operand(MEMREF)
    result = result(MEMREF)

    @classmethod
    def infer_type(cls, source: MemRefType, groups: Groups) -> MemRefType:
        """The result's type, for a source of this type."""
        shape = source.shape or ()
        sizes, layout = collapsed(shape, groups), strides_of(source)
        if is_identity(source):
            return reshaped(source, sizes)
        strides = [_joined_stride(shape, layout, group) for group in groups]
        return reshaped(source, sizes, StridedLayoutAttr(strides, layout.offset))

    @classmethod
    def _check(cls, op: Any) -> None:
        super()._check(op)
        source = op.source.type
        if (layout := strided(source)) is None:
            return
        ensure(
            is_identity(source) or all(_contiguous(source.shape, layout, g) for g in op.groups),
            "invalid source layout map or collapsing non-contiguous dims",
        )
        wanted = cls.infer_type(source, op.groups)
        ensure(wanted is op.type, f"expected collapsed type to be '{wanted}' but found '{op.type}'")

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        """Merging non-contiguous dimensions is undefined, and dynamic strides may hide that."""
        source, layout = op.source.type, strided(op.source.type)
        static = layout is not None and None not in layout.strides and source.size is not None
        return not is_identity(source) and not static


def _joined_stride(shape: Statics, layout: StridedLayoutAttr, group: Sequence[int]) -> int | None:
    """The stride of the group's last dimension that is not of size 1, if that is known."""
    last = next((at for at in reversed(group) if shape[at] != 1), group[0])
    return layout.strides[last] if shape[last] is not None or last == group[0] else None


def _contiguous(shape: Statics, layout: StridedLayoutAttr, group: Sequence[int]) -> bool:
    stride = _joined_stride(shape, layout, group)
    for at in reversed(group[:-1]):
        stride, found = product(stride, shape[at + 1]), layout.strides[at]
        if shape[at] != 1 and None not in (stride, found) and stride != found:
            return False
    return True


class expand_shape(Expand, name="memref.expand_shape", init=False, match_args=False):
    """Splits dimensions: `memref.expand_shape(m, [[0, 1]], [n, 4])`."""

    source = operand(MEMREF)
    result = result(MEMREF)

    @classmethod
    def infer_type(cls, source: MemRefType, groups: Groups, sizes: Sequence[Index]) -> MemRefType:
        """The result's type, for a source of this type."""
        return _expanded(source, groups, shape_from(sizes))

    @classmethod
    def _check(cls, op: Any) -> None:
        super()._check(op)
        for at, (size, number) in enumerate(zip(op.type.shape, op.static_sizes)):
            ensure(size in (None, number), f"invalid output shape provided at pos {at}")
        if strided(op.source.type):
            wanted = _expanded(op.source.type, op.groups, op.type.shape)
            ensure(
                wanted is op.type, f"expected expanded type to be '{wanted}' but found '{op.type}'"
            )


def _expanded(source: MemRefType, groups: Groups, shape: Statics) -> MemRefType:
    require_groups(groups, len(shape))
    layout = strides_of(source)
    if is_identity(source):
        return reshaped(source, shape)
    strides: list[int | None] = [1] * len(shape)
    for group, stride in zip(groups, layout.strides):
        for at in group:
            strides[at] = product(stride, *shape[at + 1 : group[-1] + 1])
    return reshaped(source, shape, StridedLayoutAttr(strides, layout.offset))


class reshape(
    CheckedOp,
    name="memref.reshape",
    traits=with_effects("read"),
    syntax="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
):
    """Views a memref with the sizes stored in the memref `shape`."""

    source: Single = operand(ANY_MEMREF)
    shape: Single = operand(memref_of(INTEGER_OR_INDEX) & RANK_ONE)
    result = result(ANY_MEMREF)

    def __init__(self, source: Operand, shape: Operand, type: Type | str) -> None:
        self.ir_build(source=source, shape=shape, result=type)

    @classmethod
    def _check(cls, op: Any) -> None:
        for role, each in ("source", op.source.type), ("result", op.type):
            ensure(is_identity(each), f"{role} memref type should have identity affine map")
        check_reshape(op, "memref")


class _Permutation(Kind[tuple[int, ...]]):
    """A permutation map. `(i, j) -> (j, i)` is decoded as (1, 0)."""

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, AffineMapAttr) and attribute.is_permutation

    def from_python(self, value: Sequence[int]) -> Attribute:
        return AffineMapAttr.get(
            max([len(value), *(at + 1 for at in value)]), 0, map(AffineDim, value)
        )

    def decode(self, attribute: AffineMapAttr) -> tuple[int, ...]:
        return attribute.positions or ()

    def parse(self, p: Parser) -> Attribute:
        at, before = p.position, p.separated(p.keyword, "(", ")")
        p.expect("->")
        after = p.separated(p.keyword, "(", ")")
        if sorted(after) != sorted(set(before)) or len(after) != len(before):
            p.error("'memref.transpose' op expected a permutation map", at)
        return self.from_python([before.index(name) for name in after])

    def format(self, p: Printer, attribute: AffineMapAttr) -> str:
        return attribute.body


class transpose(
    CheckedOp,
    name="memref.transpose",
    traits=PURE,
    syntax="$source $permutation attr-dict `:` type($source) `to` type($result)",
):
    """A view whose dimension `i` is the source's `permutation[i]`."""

    source: Single = operand(MEMREF)
    permutation: Property[tuple[int, ...]] = prop(_Permutation("a permutation map"))
    result = result(MEMREF)

    def __init__(
        self, source: Operand, permutation: Sequence[int], *, type: Type | str | None = None
    ) -> None:
        type = type or self.infer_type(type_of(source), permutation)
        self.ir_build(source=source, permutation=permutation, result=type)

    @staticmethod
    def infer_type(source: MemRefType, permutation: Sequence[int]) -> MemRefType:
        """The result's type, for a source of this type."""
        shape, layout = source.shape or (), strides_of(source)
        if sorted(permutation) != list(range(len(shape))):
            raise IRError(f"{permutation} is not a permutation of {len(shape)} dimensions")
        moved = StridedLayoutAttr([layout.strides[at] for at in permutation], layout.offset)
        return reshaped(source, [shape[at] for at in permutation], moved)

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(
            len(op.permutation) == len(shape_of(op.source)),
            "expected a permutation map of same rank as the input",
        )
        shape = tuple(shape_of(op.source)[at] for at in op.permutation)
        ensure(
            reshaped(op.source.type, shape) is reshaped(op.type, op.type.shape),
            f"result type '{op.type}' must have the permuted shape, the element type and the "
            f"memory space of '{op.source.type}'",
        )
        if strided(op.source.type) and (layout := strided(op.type)):
            wanted = cls.infer_type(op.source.type, op.permutation)
            ensure(
                wanted is reshaped(op.type, op.type.shape, layout),
                f"result type '{op.type}' is not equivalent to the canonical transposed input "
                f"type '{wanted}'",
            )

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """transpose(m) => m, if the permutation is the identity and the type is unchanged"""
        in_order = list(op.permutation) == sorted(op.permutation)
        return op.operands[0] if in_order and op.source.type is op.type else None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [cls.infer_type(op.source.type, op.permutation)]
