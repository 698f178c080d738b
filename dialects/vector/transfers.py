"""`transfer_read` and `transfer_write`, which move a vector from and to a memref or a tensor."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ...ir import Attribute, Op, Type, kit
from ...ir.mlir.attributes import (
    AffineDim,
    AffineMapAttr,
    ArrayAttr,
    TensorType,
    VectorType,
    i1,
)
from ...ir.mlir.kit.relations import for_each
from ...ir.mlir.ssa.drafts import Operand
from ...ir.mlir.store.registry import Effect
from ..shaped_common.checks import returns_updated
from . import generated


def _minor_identity(base: Any, vector: VectorType) -> AffineMapAttr | None:
    """The default map, which pairs the vector's dimensions with the last ones of `base`."""
    inner = base.element.shape if isinstance(base.element, VectorType) else ()
    dims, rank = len(base.shape or ()), len(vector.shape) - len(inner)
    if not 0 <= rank <= dims:
        return None
    return AffineMapAttr.get(dims, 0, map(AffineDim, range(dims - rank, dims)))


def _mask_type(vector: VectorType, map_: AffineMapAttr) -> Type:
    """A mask has the dimensions that are not broadcast, in the order that they have in memory."""
    axes = zip(map_.results, vector.shape, vector.scalable)
    kept = sorted((dim.position, *rest) for dim, *rest in axes if isinstance(dim, AffineDim))
    _, shape, scalable = zip(*kept or [(0, 1, False)])
    return VectorType(shape, i1, scalable)


def _is_projection(base: Any, indices: Sequence[Type], map_: AffineMapAttr, in_bounds: Any) -> bool:
    dims = [each for each in map_.results if str(each) != "0"]
    is_permuted = AffineMapAttr.get(map_.num_dims, map_.num_symbols, dims).is_projected_permutation
    has_rank = base.shape is not None and len(base.shape) == len(indices) == map_.num_dims
    return is_permuted and has_rank and len(in_bounds) == len(map_.results)


def _relations(vector: str) -> list[kit.Relation]:
    return [
        kit.inferred("permutation_map", _minor_identity, "base", vector),
        kit.inferred("in_bounds", lambda m: ArrayAttr([False] * len(m.results)), "permutation_map"),
        for_each("mask", _mask_type, vector, "permutation_map", summary="its mask fits the vector"),
        kit.require(
            _is_projection,
            *("base", "indices", "permutation_map", "in_bounds"),
            summary="it has an index for each dimension of its base, its map returns distinct "
            "dimensions or 0, and 'in_bounds' has a flag for each of them",
        ),
    ]


class transfer_read(
    generated.transfer_read,
    syntax="$base `[` $indices `]` `,` $padding (`,` $mask^)? attr-dict "
    "`:` type($base) `,` type($vector)",
    relations=[*_relations("vector"), kit.element_type("padding", "base")],
):
    """Reads a vector of `type` from `base` at `indices`, with `padding` past its bounds."""

    def __init__(
        self,
        base: Operand,
        indices: Iterable[Operand],
        padding: Operand,
        type: Type | str,
        *,
        permutation_map: Attribute | None = None,
        in_bounds: Iterable[bool] | None = None,
        mask: Operand | None = None,
    ) -> None:
        shared = {"permutation_map": permutation_map, "in_bounds": in_bounds, "mask": mask}
        self.ir_build(base=base, indices=indices, padding=padding, vector=type, **shared)


class transfer_write(
    generated.transfer_write,
    syntax="$value_to_store `,` $base `[` $indices `]` (`,` $mask^)? attr-dict "
    "`:` type($value_to_store) `,` type($base)",
    relations=[*_relations("value_to_store"), returns_updated("base")],
):
    """Writes a vector to the memref `base` at `indices`, or returns the tensor with it written."""

    def __init__(
        self,
        value_to_store: Operand,
        base: Operand,
        indices: Iterable[Operand],
        *,
        permutation_map: Attribute | None = None,
        in_bounds: Iterable[bool] | None = None,
        mask: Operand | None = None,
    ) -> None:
        shared = {"permutation_map": permutation_map, "in_bounds": in_bounds, "mask": mask}
        self.ir_build(value_to_store=value_to_store, base=base, indices=indices, **shared)


@kit.attach(generated.transfer_read, generated.transfer_write, generated.gather, generated.scatter)
class _OnMemRefOrTensor(kit.GeneratedOp):
    @classmethod
    def own_effects(cls, op: Op) -> frozenset[Effect] | None:
        """Only an op on a memref has any."""
        if any(isinstance(value.type, TensorType) for value in op.operands):
            return frozenset()
        return frozenset({"read" if op.results else "write"})
