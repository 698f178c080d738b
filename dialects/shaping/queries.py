"""Casts, and asking for a size or a rank: the same for tensors as for memrefs."""

from typing import Any

from ...ir.attributes import Type
from ...ir.kit import INDEX, PARTIAL, PURE, Folded, OpDef, operand, result
from ...ir.ssa.drafts import Operand
from ...ir.ssa.op import Op
from .checks import Checked, demand
from .mixed import Index, as_value, known


class Cast(Checked, syntax="$source attr-dict `:` type($source) `to` type($result)"):
    """The same contents under another type."""

    def __init__(self, source: Operand, type: Type | str) -> None:
        self._build(source=source, result=type)

    @classmethod
    def compatible(cls, source: Any, target: Any) -> bool:
        """Whether this op can go from one type to the other."""
        raise NotImplementedError

    @classmethod
    def _check(cls, op: Any) -> None:
        source, target = op.source.type, op.type
        demand(
            cls.compatible(source, target),
            f"operand type '{source}' and result type '{target}' are cast incompatible",
        )

    @classmethod
    def fold(cls, op: Op) -> Folded:
        return op.operands[0] if op.source.type is op.type else None


class Dim(Checked, traits=PARTIAL, syntax="attr-dict $source `,` $dimension `:` type($source)"):
    """The size of one dimension."""

    source = operand()
    dimension = operand(INDEX)
    result = result(INDEX)

    def __init__(self, source: Operand, dimension: Index) -> None:
        self._build(source=source, dimension=as_value(dimension))

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return position(op) is None

    @classmethod
    def fold(cls, op: Op) -> Folded:
        at = position(op)
        size = None if at is None else op.source.type.shape[at]
        return None if size is None else as_value(size)  # type: ignore[return-value]


def position(dim: Op) -> int | None:
    """The dimension that a `dim` asks for, if that is a constant and there surely is one."""
    at = known(dim.dimension)
    return at if at is not None and 0 <= at < len(dim.source.type.shape or ()) else None


class Rank(OpDef, traits=PURE, syntax="$source attr-dict `:` type($source)"):
    """The number of dimensions."""

    @classmethod
    def fold(cls, op: Op) -> Folded:
        shape = op.source.type.shape
        return None if shape is None else as_value(len(shape))  # type: ignore[return-value]
