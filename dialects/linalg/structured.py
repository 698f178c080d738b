"""What all structured ops share: a nest of loops, given by indexing maps, around a scalar body."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias

from ...ir import Draft, IRError, Op, Region, Type, Value, kit
from ...ir.mlir.attributes import AffineDim, AffineMapAttr, MemRefType, TensorType
from ...ir.mlir.kit.callbacks import BodyLike, build_body
from ...ir.mlir.kit.relations import as_tuple
from ...ir.mlir.ssa.drafts import Operand
from ...ir.mlir.store.registry import Effect
from ..shaped_common.checks import Computed, ensure

Operands: TypeAlias = "Operand | Iterable[Operand]"
MapLike: TypeAlias = AffineMapAttr | str | Callable[..., Any]
"""A map, its text `(i, j) -> (j, i)`, or a function `lambda i, j: (j, i)`."""

_READ_AND_WRITE: frozenset[Effect] = frozenset({"read", "write"})


def shape(type_: Any) -> tuple[int | None, ...]:
    """An operand's shape. Anything but a tensor or a memref is one scalar, even a vector."""
    return (type_.shape or ()) if isinstance(type_, TensorType | MemRefType) else ()


def element(type_: Type) -> Type:
    is_ranked = isinstance(type_, TensorType | MemRefType) and type_.shape is not None
    return type_.element if is_ranked else type_  # type: ignore[attr-defined]


def tensors(types: Iterable[Type]) -> list[Type]:
    """The result types of an op with these output types."""
    return [each for each in types if isinstance(each, TensorType)]


def types_of(values: Iterable[Any]) -> list[Type]:
    return [kit.type_of(value, "an operand of a linalg op") for value in values]


def as_maps(maps: Iterable[MapLike]) -> list[Any]:
    texts = (AffineMapAttr(each) if isinstance(each, str) else each for each in maps)
    return [AffineMapAttr.from_callable(each) if callable(each) else each for each in texts]


def projection(rank: int, dims: Iterable[int]) -> AffineMapAttr:
    return _projection(rank, *dims)


@lru_cache(1024)
def _projection(rank: int, *dims: int) -> AffineMapAttr:
    return AffineMapAttr.get(rank, 0, map(AffineDim, dims))


def implied_iterators(outputs: Sequence[AffineMapAttr]) -> tuple[str, ...]:
    """A loop is a reduction if no output's map uses it."""
    used = {dim for each in outputs for dim in each.used_dims}
    loops = range(outputs[0].num_dims if outputs else 0)
    return tuple("parallel" if dim in used else "reduction" for dim in loops)


def elementwise_maps(op: Any) -> tuple[AffineMapAttr, ...]:
    rank = len(shape(op.operands[-1].type))
    return tuple(projection(rank, range(rank) if shape(v.type) else ()) for v in op.operands)


def _sizes(op: Any) -> list[list[int | None]]:
    """For each loop, the sizes of the operands' dimensions that it alone indexes."""
    found: list[list[int | None]] = [[] for _ in op.iterator_types]
    for value, map_ in zip(op.operands, op.indexing_maps):
        for expr, size in zip(map_.results, shape(value.type)):
            if isinstance(expr, AffineDim):
                found[expr.position].append(size)
    return found


def _loop_ranges(op: Any) -> tuple[int | None, ...]:
    return tuple(next((n for n in sizes if n is not None), None) for sizes in _sizes(op))


class WritesMemRefs(kit.GeneratedOp, traits=kit.Traits(effects=_READ_AND_WRITE, recursive=True)):
    """An op that reads and writes its operands if they are memrefs, and is pure on tensors."""

    @classmethod
    def own_effects(cls, op: Op) -> frozenset[Effect]:
        has_memrefs = any(isinstance(value.type, MemRefType) for value in op.operands)
        return _READ_AND_WRITE if has_memrefs else frozenset()


class Structured(WritesMemRefs, match_args=False):
    """The family of `generic` and of every op that is short for one, such as `matmul` or `fill`.

    At each point of its loops, the body gets one element of each operand, at the place that the
    operand's indexing map gives. It yields the new element of each output.
    """

    __match_args__ = ("inputs", "outputs")

    inputs = Computed[tuple[Value, ...]](lambda op: op.operands[:-1])
    outputs = Computed[tuple[Value, ...]](lambda op: op.operands[-1:])
    body = Computed[Region](lambda op: op.regions[0])
    indexing_maps = Computed[tuple[AffineMapAttr, ...]](elementwise_maps)
    """For each input and then each output, the map from the loops to its indices."""
    iterator_types = Computed[tuple[str, ...]](lambda op: implied_iterators(op.indexing_maps[-1:]))
    """For each loop, "parallel" or "reduction"."""
    loop_ranges = Computed[tuple[int | None, ...]](_loop_ranges)
    """The trip count of each loop, or None where no operand's type gives it."""

    ir_has_exact_shapes: ClassVar[bool] = False
    """Whether a size that is dynamic in one operand must be so in all."""

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        """Dynamic sizes may disagree."""
        return any(None in shape(value.type) for value in op.operands)

    def ir_finish(self, body: BodyLike | None = None) -> None:
        """Give a built draft its body, by default the implied one, and verify it."""
        try:
            types = [element(value.type) for value in self.operands]
            made = self.ir_implied_body(self) if body is None else body
            region: Any = build_body(made, types, lambda values: Draft("linalg.yield", values))
            self.ir_fill(
                self.head, self.operands, (region if isinstance(region, Region) else tuple(region),)
            )
            self.verify(self)
        except kit.Mismatch as problem:
            raise IRError(f"'{self.op_name}' op {problem}") from None

    @classmethod
    def ir_implied_body(cls, op: Any) -> Any:
        """The `BlockDraft` that the op's text leaves out. Raises `Mismatch` if there is none."""
        raise kit.Mismatch("needs a body")

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and len(op.body.blocks) == 1

    @classmethod
    def verify(cls, op: Any) -> None:
        types, outputs = types_of(op.operands), types_of(op.outputs)
        kinds = {type(each) for each in types} & {TensorType, MemRefType}
        ensure(len(kinds) < 2, "cannot mix tensors and memrefs")
        ensure(all(element(each) is not each for each in outputs), "needs ranked outputs")
        _ensure_types("results", op.head.types, tensors(outputs))
        _check_maps(op, types)
        _check_sizes(op, types, cls.ir_has_exact_shapes)
        blocks = getattr(op.body, "blocks", op.body)
        ensure(len(blocks) == 1, "needs a body of one block")
        _ensure_types("block arguments", types_of(blocks[0].arguments), map(element, types))
        last = blocks[0].ops[-1:]
        ensure(last and last[0].name == "linalg.yield", "needs a body that ends in 'linalg.yield'")
        _ensure_types("yielded values", types_of(last[0].operands), map(element, outputs))


def _ensure_types(what: str, found: Iterable[Type], wanted: Iterable[Type]) -> None:
    has, needs = (", ".join(map(str, each)) for each in (found, wanted))
    ensure(has == needs, f"needs {what} of types ({needs}), but has ({has})")


def _check_maps(op: Any, types: Sequence[Type]) -> None:
    maps, loops = op.indexing_maps, len(op.iterator_types)
    ensure(len(maps) == len(types), f"has {len(types)} operands, but {len(maps)} indexing maps")
    for at, (map_, type_) in enumerate(zip(maps, types)):
        rank = len(shape(type_))
        if (map_.num_dims, map_.num_symbols, len(map_.results)) != (loops, 0, rank):
            wanted = f"{loops} dimensions, no symbols and {rank} results"
            raise kit.Mismatch(
                f"operand #{at} of type {type_} needs a map with {wanted}, not {map_}"
            )


def _check_sizes(op: Any, types: Sequence[Type], is_exact: bool) -> None:
    """As in MLIR, a loop runs over the first dimension that it indexes."""
    loops = _sizes(op)
    for loop, sizes in enumerate(loops):
        ensure(sizes, f"has no operand dimension that gives the range of loop d{loop}")
        ensure(not is_exact or len(set(sizes)) == 1, f"has different sizes for loop d{loop}")
    last = [sizes[0] - 1 for sizes in loops if sizes[0] is not None]
    if len(last) < len(loops):
        return
    for at, (map_, type_) in enumerate(zip(op.indexing_maps, types)):
        for dim, (expr, size) in enumerate(zip(map_.results, shape(type_))):
            if not size:
                continue
            low, high = sorted((expr.evaluate([0] * len(last)), expr.evaluate(last)))
            if low < 0 or high >= size or (isinstance(expr, AffineDim) and high != size - 1):
                where = f"dimension {dim} of operand #{at}"
                raise kit.Mismatch(f"indexes {where} from {low} to {high}, but its size is {size}")


def as_lists(inputs: Operands, outputs: Operands) -> tuple[Any, Any, list[Type]]:
    """The inputs, the outputs and the result types, for a builder."""
    found = as_tuple(outputs)
    return as_tuple(inputs), found, tensors(types_of(found))
