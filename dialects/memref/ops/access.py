"""Loads, stores and copies."""

from collections.abc import Iterable, Sequence
from typing import Any

from ....ir.mlir.kit import (
    INDEX,
    Many,
    Property,
    Single,
    operand,
    operands,
    prop,
    result,
    shapes_agree,
)
from ....ir.mlir.kit.refining import shared_shape
from ....ir.mlir.ssa.drafts import Draft, Operand
from ...shaped_common.checks import ANY_MEMREF, MEMREF, CheckedOp, element_type, ensure, shape_of
from ...shaped_common.mixed import Index, as_values
from .properties import ALIGNMENT, BOOL_ATTRIBUTE, with_effects


class load(
    CheckedOp,
    name="memref.load",
    traits=with_effects("read"),
    syntax="$memref `[` $indices `]` attr-dict `:` type($memref)",
    relations=[element_type("result", "memref")],
):
    """Reads one element: `memref.load(m, [i, 0])`."""

    memref: Single = operand(MEMREF)
    indices: Many = operands(INDEX)
    nontemporal: Property[bool] = prop(BOOL_ATTRIBUTE, default=None)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)
    result = result()

    def __init__(
        self,
        memref: Operand,
        indices: Iterable[Index] = (),
        *,
        nontemporal: bool = False,
        alignment: int | None = None,
    ) -> None:
        hints = {"nontemporal": nontemporal or None, "alignment": alignment}
        self.ir_build(memref=memref, indices=as_values(indices), **hints)

    @classmethod
    def _check(cls, op: Any) -> None:
        rank, count = len(shape_of(op.memref)), len(op.indices)
        ensure(
            rank == count, f"incorrect number of indices for load, expected {rank} but got {count}"
        )


class store(
    CheckedOp,
    name="memref.store",
    traits=with_effects("write"),
    syntax="$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
    relations=[element_type("value", "memref")],
):
    """Writes one element: `memref.store(x, m, [i, 0])`."""

    value: Single = operand()
    memref: Single = operand(MEMREF)
    indices: Many = operands(INDEX)
    nontemporal: Property[bool] = prop(BOOL_ATTRIBUTE, default=None)
    alignment: Property[int | None] = prop(ALIGNMENT, default=None)

    def __init__(
        self,
        value: Operand,
        memref: Operand,
        indices: Iterable[Index] = (),
        *,
        nontemporal: bool = False,
        alignment: int | None = None,
    ) -> None:
        hints = {"nontemporal": nontemporal or None, "alignment": alignment}
        self.ir_build(value=value, memref=memref, indices=as_values(indices), **hints)

    @classmethod
    def _check(cls, op: Any) -> None:
        ensure(
            len(shape_of(op.memref)) == len(op.indices),
            "store index operand count not equal to memref rank",
        )


class copy(
    CheckedOp,
    name="memref.copy",
    traits=with_effects("read", "write"),
    syntax="$source `,` $target attr-dict `:` type($source) `to` type($target)",
):
    """Copies all elements of `source` to `target`, which has the same sizes."""

    source: Single = operand(ANY_MEMREF)
    target: Single = operand(ANY_MEMREF)

    def __init__(self, source: Operand, target: Operand) -> None:
        self.ir_build(source=source, target=target)

    @classmethod
    def _check(cls, op: Any) -> None:
        a, b = op.source.type, op.target.type
        ensure(a.element is b.element, "requires the same element type for all operands")
        ensure(shapes_agree(a, b), "requires the same shape for all operands")

    @classmethod
    def with_types(cls, op: Any, operands: Sequence[Any], types: Sequence[Any]) -> Draft:
        shared_shape(*(each.type for each in operands))
        return super().with_types(op, operands, types)
