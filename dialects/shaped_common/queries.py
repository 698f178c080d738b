"""The base classes of `cast`, `dim` and `rank` in both dialects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...ir import Op
from ...ir.mlir.attributes import Type
from ...ir.mlir.kit import INDEX, PARTIAL, PURE, Single, operand, result
from ...ir.mlir.kit.opdef import Folded
from ...ir.mlir.kit.refining import shared_shape
from ...ir.mlir.ssa.drafts import Draft, Operand
from ...ir.mlir.store.registry import definition
from .checks import CheckedOp, ensure
from .mixed import Index, as_value, constant_int, same


class Cast(CheckedOp, syntax="$source attr-dict `:` type($source) `to` type($result)"):
    """The base class of ops that return the same contents with another type."""

    source: Single = operand()
    result = result()

    def __init__(self, source: Operand, type: Type | str) -> None:
        self.ir_build(source=source, result=type)

    @classmethod
    def compatible(cls, source: Any, target: Any) -> bool:
        """Whether this op can cast from one type to the other."""
        raise NotImplementedError

    @classmethod
    def _check(cls, op: Any) -> None:
        source, target = op.source.type, op.type
        ensure(
            cls.compatible(source, target),
            f"operand type '{source}' and result type '{target}' are cast incompatible",
        )

    @classmethod
    def fold(cls, op: Op) -> Folded:
        return op.operands[0] if op.source.type is op.type else None

    @classmethod
    def infer_types(cls, op: Any) -> Sequence[Type] | None:
        return [op.type.with_shape(shared_shape(op.source.type, op.type))]

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        shared_shape(operands[0].type, types[0])
        return super().with_types(op, operands, types)


class Dim(CheckedOp, traits=PARTIAL, syntax="attr-dict $source `,` $dimension `:` type($source)"):
    """The size of one dimension."""

    source: Single = operand()
    dimension: Single = operand(INDEX)
    result = result(INDEX)

    def __init__(self, source: Operand, dimension: Index) -> None:
        self.ir_build(source=source, dimension=as_value(dimension))

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return position(op) is None

    @classmethod
    def fold(cls, op: Op) -> Folded:
        at = position(op)
        size = None if at is None else size_of(op.source, at)
        return None if size is None else as_value(size)


def size_of(value: Any, dimension: int) -> Index | None:
    """One size of a ranked value, if its type or its defining op provides it."""
    size: int | None = value.type.shape[dimension]
    defining = value.op and definition(value.op.name)
    if size is None and defining and issubclass(defining, CheckedOp):
        return defining._size(value.op, dimension)
    return size


def is_size(item: Index, value: Any, dimension: int) -> bool:
    """Whether `item` is known to equal this size of a ranked value."""
    size = size_of(value, dimension)
    if size is not None and same([item], [size]):
        return True
    asked: Any = item
    return isinstance(asked, Dim) and asked.source == value and position(asked) == dimension


def position(dim: Any) -> int | None:
    """The index that a `dim` op queries, if it is a constant within the known rank."""
    at = constant_int(dim.dimension)
    return at if at is not None and 0 <= at < len(dim.source.type.shape or ()) else None


class Rank(CheckedOp, traits=PURE, syntax="$source attr-dict `:` type($source)"):
    """The number of dimensions."""

    source: Single = operand()
    result = result(INDEX)

    def __init__(self, source: Operand) -> None:
        self.ir_build(source=source)

    @classmethod
    def fold(cls, op: Op) -> Folded:
        shape = op.source.type.shape
        return None if shape is None else as_value(len(shape))
