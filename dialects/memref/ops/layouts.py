"""Strided layouts of memrefs: an offset, and a stride for each dimension."""

from collections.abc import Sequence

from ....ir import IRError
from ....ir.mlir.attributes import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMapAttr,
    MemRefType,
    StridedLayoutAttr,
)
from ...shaped_common.checks import agree, implies
from ...shaped_common.mixed import product


def strided(type_: MemRefType) -> StridedLayoutAttr | None:
    """The layout as strides, or None if the memref is unranked or its layout has no strides."""
    if type_.shape is not None and type_.layout is None:
        return StridedLayoutAttr(row_major(type_.shape))
    if isinstance(type_.layout, AffineMapAttr):
        return _affine_strides(type_.layout)
    return type_.layout if isinstance(type_.layout, StridedLayoutAttr) else None


def _affine_strides(layout: AffineMapAttr) -> StridedLayoutAttr | None:
    """The strides of a map to `offset + d0 * a + d1 * b + ...`. Symbolic ones are dynamic."""
    if len(layout.results) != 1:
        return None
    sums: list[AffineExpr] = [AffineConstant(0)] * (layout.num_dims + 1)  # the offset is last
    pending: list[tuple[AffineExpr, AffineExpr | int]] = [(layout.results[0].simplify(), 1)]
    while pending:
        match pending.pop():
            case AffineBinary("+", a, b), factor:
                pending += (a, factor), (b, factor)
            case AffineBinary("*", a, b), factor:
                pending.append((b, a * factor) if a.is_symbolic else (a, b * factor))
            case AffineBinary(), _:
                return None
            case term, factor if term.is_symbolic:
                sums[-1] += term * factor
            case AffineDim(at), factor:
                sums[at] += factor
    *strides, offset = (getattr(each.simplify(), "value", None) for each in sums)
    return StridedLayoutAttr(strides, offset)


def is_identity(type_: MemRefType) -> bool:
    """Whether the layout is absent, or is strided with an affine map that is the identity."""
    return type_.layout in (None, StridedLayoutAttr([]), StridedLayoutAttr([1]))


def strides_of(type_: MemRefType) -> StridedLayoutAttr:
    """Like `strided`, but raises if there are no strides. For inferring result types."""
    found = strided(type_) if isinstance(type_, MemRefType) else None
    if found is None:
        raise IRError(f"cannot infer a type from '{type_}', which has no strides: pass `type=`")
    return found


def reshaped(
    type_: MemRefType, shape: Sequence[int | None], layout: StridedLayoutAttr | None = None
) -> MemRefType:
    """A memref type with another shape and layout, and the same element and memory space."""
    return MemRefType(shape, type_.element, layout, getattr(type_, "memory_space", None))


def row_major(shape: Sequence[int | None]) -> list[int | None]:
    strides: list[int | None] = []
    stride: int | None = 1
    for size in reversed(shape):
        strides.append(stride)
        stride = product(stride, size) or None
    return strides[::-1]


def layouts_agree(first: MemRefType, second: MemRefType) -> bool:
    """Whether the layouts of two types of equal rank are compatible wherever both are static."""
    a, b = strided(first), strided(second)
    if a is None or b is None or first.layout is second.layout:
        return True
    return agree([a.offset, *a.strides], [b.offset, *b.strides])


def type_implies(known: MemRefType, claim: MemRefType) -> bool:
    """Whether every memref of type `known` is also a valid memref of type `claim`."""
    if not implies(known.shape, claim.shape):
        return False
    if claim.shape is None or known.layout is claim.layout:
        return True
    a, b = strided(known), strided(claim)
    if a is None or b is None:
        return False
    # The identity layout also fixes the dynamic strides, so static sizes are needed to prove it.
    if claim.layout is None and None in row_major(known.shape or ()):
        return False
    wanted = b.strides if claim.layout else row_major(known.shape or ())
    return implies([a.offset, *a.strides], [b.offset, *wanted])
