"""Casts, and queries on a memref's metadata."""

from collections.abc import Iterable
from typing import Any

from ....ir import Op
from ....ir.mlir.attributes import MemRefType
from ....ir.mlir.kit import (
    INDEX,
    PARTIAL,
    PURE,
    Integer,
    Many,
    Property,
    Single,
    derived,
    operand,
    operands,
    prop,
    result,
    results,
    same_type,
    shapes_agree,
)
from ....ir.mlir.kit.opdef import Folded
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import (
    ANY_MEMREF,
    MEMREF,
    NOT_RANK_ZERO,
    CheckedOp,
    Computed,
    ensure,
    shape_of,
    type_of,
)
from ...shaped_common.queries import Cast, Dim, Rank
from .layouts import layouts_agree, reshaped, type_implies
from .properties import is_power_of_two


class cast(Cast, name="memref.cast", traits=PARTIAL, init=False):
    """Erases or asserts a static rank, sizes, strides or offset. A false assertion is undefined."""

    source: Single = operand(ANY_MEMREF)
    result = result(ANY_MEMREF)

    @classmethod
    def compatible(cls, source: MemRefType, target: MemRefType) -> bool:
        return (
            source.element is target.element
            and source.memory_space is target.memory_space
            and (source.shape is not None or target.shape is not None)
            and shapes_agree(source, target)
            and layouts_agree(source, target)
        )

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return not type_implies(op.source.type, op.result.type)  # type: ignore[arg-type]


class dim(Dim, name="memref.dim", init=False):
    """The size of one dimension: `memref.dim(m, 0)`."""

    source: Single = operand(ANY_MEMREF & NOT_RANK_ZERO)


class rank(Rank, name="memref.rank", init=False):
    """The number of dimensions."""

    source: Single = operand(ANY_MEMREF)


class memory_space_cast(Cast, name="memref.memory_space_cast", traits=PURE, init=False):
    """The same buffer, addressed in another memory space."""

    source: Single = operand(ANY_MEMREF)
    result = result(ANY_MEMREF)

    @classmethod
    def compatible(cls, source: MemRefType, target: MemRefType) -> bool:
        moved = MemRefType(source.shape, source.element, source.layout, target.memory_space)
        return moved is target


class extract_aligned_pointer_as_index(
    CheckedOp,
    name="memref.extract_aligned_pointer_as_index",
    traits=PURE,
    syntax="$source `:` type($source) `->` type($result) attr-dict",
):
    """The address of the underlying buffer, without the offset."""

    source: Single = operand(ANY_MEMREF)
    result = result(INDEX)

    def __init__(self, source: Operand) -> None:
        self.ir_build(source=source)


class extract_strided_metadata(
    CheckedOp,
    name="memref.extract_strided_metadata",
    traits=PURE,
    syntax="$source `:` type($source) `->` type(results) attr-dict",
):
    """Splits a memref into its `base` buffer, `offset`, `sizes` and `strides`."""

    source: Single = operand(MEMREF)
    base = result(MEMREF)
    offset = result(INDEX)
    extents = results(INDEX)
    sizes = Computed(lambda op: op.extents[: len(op.extents) // 2])
    strides = Computed(lambda op: op.extents[len(op.extents) // 2 :])

    def __init__(self, source: Operand) -> None:
        extents = ["index"] * 2 * len(shape_of(source))
        self.ir_build(source=source, base=reshaped(type_of(source), ()), extents=extents)

    @classmethod
    def _check(cls, op: Any) -> None:
        base, count = reshaped(op.source.type, ()), 2 * len(shape_of(op.source))
        inferred = f"'{base}'" + ", 'index'" * (count + 1)
        ensure(
            op.base.type is base and len(op.extents) == count,
            f"inferred type(s) {inferred} are incompatible with return type(s) of operation",
        )


class assume_alignment(
    CheckedOp,
    name="memref.assume_alignment",
    traits=PARTIAL,
    syntax="$memref `,` $alignment attr-dict `:` type($memref)",
    relations=[same_type("memref", "result")],
):
    """Returns the memref, asserting that its address is a multiple of `alignment`."""

    memref: Single = operand(MEMREF)
    alignment: Property[int] = prop(Integer("i32"))
    result = result(MEMREF)

    def __init__(self, memref: Operand, alignment: int) -> None:
        self.ir_build(memref=memref, alignment=alignment)

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(is_power_of_two(op.alignment), "alignment must be power of 2")

    @classmethod
    def fold(cls, op: Op) -> Folded:
        source: Any = op.memref
        is_implied = isinstance(source, assume_alignment) and source.alignment >= op.alignment
        return op.operands[0] if is_implied else None


class distinct_objects(
    CheckedOp,
    name="memref.distinct_objects",
    traits=PARTIAL,
    syntax="$memrefs attr-dict `:` type($memrefs)",
    relations=[
        derived("outputs", tuple, "memrefs", summary="operand types and result types match")
    ],
):
    """Returns the memrefs, asserting that no two of them overlap."""

    memrefs: Many = operands(MEMREF)
    outputs = results(MEMREF)

    def __init__(self, memrefs: Iterable[Operand]) -> None:
        self.ir_build(memrefs=memrefs)

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(op.memrefs, "expected at least one operand")
