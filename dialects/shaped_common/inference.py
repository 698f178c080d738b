"""Helpers for the shape inference of tensor and memref ops."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...ir import Draft, Op
from ...ir.mlir.attributes import Type
from ...ir.mlir.kit.fields import OperandField, Property, RegionField
from .checks import CheckedOp, class_of, ensure
from .mixed import Index, dynamics, folded, statics


def extents(items: Iterable[Index], noun: str = "extent") -> list[Index]:
    """Fold the constants in a list to numbers. Raises `Mismatch` if one is negative."""
    found = list(folded(items))
    for at, size in enumerate(statics(found)):
        ensure((size or 0) >= 0, f"has the negative {noun} {size} in dimension {at}")
    return found


def redraft(op: Op, types: Sequence[Type], **changes: Any) -> Draft:
    """A draft of a single-result op, with a new result type and some fields changed."""
    known = class_of(op)
    stored = OperandField, Property, RegionField
    fields = {n: getattr(op, n) for n, field in known.fields.items() if isinstance(field, stored)}
    draft = object.__new__(known)
    draft.ir_build(**{**fields, **changes}, result=types[0])
    return draft.but(attributes=op.attributes)  # type: ignore[no-any-return]


class SizedByOperands(CheckedOp, match_args=False):
    """An op whose `sizes` field lists the sizes of its result."""

    @classmethod
    def _size(cls, op: Op, dimension: int) -> Any:
        return op.sizes[dimension]

    @classmethod
    def infer_types(cls, op: Op) -> Sequence[Type]:
        type_: Any = op.type
        return [type_.with_shape(statics(extents(op.sizes)))]

    @classmethod
    def with_types(cls, op: Op, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        sizes = [old if new is None else new for old, new in zip(op.sizes, types[0].shape)]
        source = {"source": operands[0]} if "source" in cls.fields else {}
        return redraft(op, types, dynamic_sizes=dynamics(sizes), **source)


class RecheckedOp(CheckedOp):
    """An op that is checked again after type refinement, to find contradictory sizes."""

    @classmethod
    def with_types(cls, op: Op, operands: Sequence[Any], types: Sequence[Type]) -> Draft:
        draft = super().with_types(op, operands, types)
        cls._check(object.__new__(cls).ir_fill(draft.head, draft.operands))
        return draft
