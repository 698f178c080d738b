"""`gather` and `scatter`: reading and writing slices at a tensor of coordinates."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ....ir.mlir.attributes import TensorType, Type
from ....ir.mlir.kit import (
    I64_ARRAY,
    PARTIAL,
    UNIT,
    Property,
    Single,
    elementwise,
    operand,
    prop,
    result,
)
from ....ir.mlir.kit.constraints import INTEGER_OR_INDEX
from ....ir.mlir.ssa.drafts import Operand
from ...shaped_common.checks import TENSOR, CheckedOp, ensure, shape_of, type_of

_COORDINATES = TENSOR & elementwise(INTEGER_OR_INDEX)


def _gathered(whole: Any, indices: Any, dimensions: Sequence[int], drop: bool) -> TensorType:
    sizes = [
        1 if at in dimensions else size
        for at, size in enumerate(shape_of(whole))
        if not (drop and at in dimensions)
    ]
    type_: TensorType = type_of(whole)
    return type_.with_shape([*shape_of(indices)[:-1], *sizes])


def _check_slices(op: Any, whole: Any, part: Any, verb: str, roles: tuple[str, str]) -> None:
    dimensions, rank, name = op.dimensions, len(shape_of(whole)), f"{verb}_dims"
    ensure(dimensions, f"{name} must be non-empty")
    ensure(len(dimensions) <= rank, f"{name} overflow {roles[0]} rank")
    ensure(
        shape_of(op.indices)[-1:] == (len(dimensions),),
        f"{name} length must match the size of last dimension of indices",
    )
    ensure(min(dimensions) >= 0, f"{name} value must be non-negative")
    ensure(max(dimensions) < rank, f"{name} value must be smaller than {roles[0]} rank")
    ensure(
        all(a < b for a, b in pairwise(dimensions)), f"{name} values must be strictly increasing"
    )
    full, reduced = (_gathered(whole, op.indices, dimensions, drop) for drop in (False, True))
    ensure(
        part.type in (full, reduced),
        f"{roles[1]} type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' "
        f"(got: '{part.type}')",
    )


class gather(
    CheckedOp,
    name="tensor.gather",
    traits=PARTIAL,
    syntax="$source `[` $indices `]` `gather_dims` `(` $dimensions `)` (`unique` $unique^)? "
    "attr-dict `:` functional-type(operands, results)",
):
    """Reads a slice for each row of `indices`, which has one coordinate per `dimensions` entry."""

    source: Single = operand(TENSOR)
    indices: Single = operand(_COORDINATES)
    dimensions: Property[tuple[int, ...]] = prop(I64_ARRAY, key="gather_dims")
    unique: Property[bool] = prop(UNIT, default=False)
    result = result(TENSOR)

    def __init__(
        self,
        source: Operand,
        indices: Operand,
        dimensions: Sequence[int],
        *,
        unique: bool = False,
        type: Type | str | None = None,
    ) -> None:
        type = type or _gathered(source, indices, dimensions, drop=False)
        self.ir_build(
            source=source, indices=indices, dimensions=dimensions, unique=unique, result=type
        )

    @classmethod
    def _check(cls, op: Any) -> None:
        _check_slices(op, op.source, op, "gather", ("source", "result"))


class scatter(
    CheckedOp,
    name="tensor.scatter",
    traits=PARTIAL,
    syntax="$source `into` $dest `[` $indices `]` `scatter_dims` `(` $dimensions `)` "
    "(`unique` $unique^)? attr-dict `:` functional-type(operands, results)",
):
    """The inverse of `gather`. No two rows of `indices` may be equal."""

    source: Single = operand(TENSOR)
    dest: Single = operand(TENSOR)
    indices: Single = operand(_COORDINATES)
    dimensions: Property[tuple[int, ...]] = prop(I64_ARRAY, key="scatter_dims")
    unique: Property[bool] = prop(UNIT, default=False)
    result = result(TENSOR)

    def __init__(
        self, source: Operand, dest: Operand, indices: Operand, dimensions: Sequence[int]
    ) -> None:
        values = {"source": source, "dest": dest, "indices": indices}
        self.ir_build(dimensions=dimensions, unique=True, result=type_of(dest), **values)

    @classmethod
    def _check(cls, op: Any) -> None:
        _check_slices(op, op.dest, op.source, "scatter", ("dest", "source"))
        ensure(op.unique, "requires 'unique' attribute to be set")
