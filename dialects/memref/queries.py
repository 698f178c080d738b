"""Casts, and what can be asked of a memref without reading it."""

from ...ir.attributes import MemRefType
from ...ir.kit import PARTIAL, operand, result, shapes_agree
from ...ir.ssa.op import Op
from ..shaping.checks import ANY_MEMREF, NOT_RANK_ZERO
from ..shaping.queries import Cast, Dim
from .layouts import layouts_agree, says_all_of


class cast(Cast, name="memref.cast", traits=PARTIAL):
    """Forgets or asserts a rank, sizes, strides or an offset. A false assertion is undefined."""

    source = operand(ANY_MEMREF)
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
        return not says_all_of(op.source.type, op.result.type)  # type: ignore[arg-type]


class dim(Dim, name="memref.dim"):
    """The size of one dimension: `memref.dim(m, 0)`."""

    source = operand(ANY_MEMREF & NOT_RANK_ZERO)
