"""The sizes of operands and of loops, and arithmetic on them that folds what is static."""

from collections.abc import Sequence
from typing import Any

from ....ir import Op, Value
from ....ir.mlir.attributes import AffineDim, AffineExpr, AffineMapAttr, MemRefType
from ... import affine, memref, tensor
from ...shaped_common.mixed import Index, as_value, constant_int
from ...shaped_common.queries import size_of
from ..structured import Structured, shape

X, Y = AffineDim(0), AffineDim(1)


def evaluate(expr: AffineExpr, values: Sequence[Index]) -> Index:
    return _folded(affine.apply, [expr], values)


def minimum(exprs: Sequence[AffineExpr | int], values: Sequence[Index]) -> Index:
    return _folded(affine.min, exprs, values)


def maximum(exprs: Sequence[AffineExpr | int], values: Sequence[Index]) -> Index:
    return _folded(affine.max, exprs, values)


def _folded(op: Any, exprs: Sequence[Any], values: Sequence[Index]) -> Index:
    return affine.folded(op, AffineMapAttr.get(len(values), 0, exprs), values)


def size(value: Value, dimension: int) -> Index:
    """One size of an operand. It is a number only if the type has it.

    A structured op's result is not measured, since that would keep the op alive after fusion.
    """
    if (static := shape(value.type)[dimension]) is not None:
        return static
    seen: set[Value] = set()  # in a graph region, an op may use its own result
    while isinstance(source := value.op, Structured) and value not in seen:
        seen.add(value)
        value = source.outputs[value.index]
    if (known := size_of(value, dimension)) is not None:
        return as_value(known)  # type: ignore[no-any-return]
    return (memref.dim if isinstance(value.type, MemRefType) else tensor.dim)(value, dimension)


def ranges(op: Op) -> list[Index]:
    """The trip count of each loop. A dynamic one is read from an output, if one has it."""
    found: list[Any] = list(op.loop_ranges)
    pairs = list(zip(op.operands, op.indexing_maps))
    for value, map_ in pairs[len(op.inputs) :] + pairs[: len(op.inputs)]:
        for dimension, expr in enumerate(map_.results):
            if isinstance(expr, AffineDim) and found[expr.position] is None:
                found[expr.position] = size(value, dimension)
    return found


def tile_size(start: Index, end: Index, step: int) -> Index:
    """The size of the tile at `start`, in a loop from 0 to `end`."""
    if isinstance(end, int) and (end <= step or end % step == 0):
        return min(end, step)
    return 1 if step == 1 else minimum([Y - X, step], [start, end])


def are_equal(first: Index, second: Index) -> bool:
    """Whether two sizes, which may be drafts, are known to be equal."""
    variables: dict[object, AffineDim] = {}

    def bounds(item: Any) -> object:
        source: Any = item.op if isinstance(item, Value) else item
        if not isinstance(source, affine.min):
            return _identity(item)
        keys = map(_identity, source.operands)
        given = [variables.setdefault(key, AffineDim(len(variables))) for key in keys]
        dims = source.map.num_dims
        return {e.substitute(given[:dims], given[dims:]).simplify() for e in source.map.results}

    return bounds(first) == bounds(second)


def _identity(item: Any) -> object:
    """What two ways of writing one size have in common."""
    if (number := constant_int(item)) is not None:
        return number
    source: Any = item.op if isinstance(item, Value) else item
    if isinstance(source, tensor.dim | memref.dim):
        at = constant_int(source.dimension)
        if at is not None and 0 <= at < len(shape(source.source.type)):
            found: Any = size(source.source, at)
            return (found.source, at) if isinstance(found, tensor.dim | memref.dim) else found
    return item
