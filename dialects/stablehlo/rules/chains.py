"""Two ops that move or convert elements, as one."""

from typing import Any

from ....ir import Value
from ....ir.mlir.attributes import FloatType, IntegerType, bf16, f16, f32, f64
from .. import generated as hlo
from .equations import Replacement, equation, make, producer, shape_of
from .identities import limits

_BROADCASTS = hlo.broadcast_in_dim, hlo.broadcast
_MOVES = hlo.transpose, hlo.reshape, *_BROADCASTS


@equation(hlo.transpose)
def merge_transposes(op: Any) -> Replacement:
    """transpose(transpose(x, p), q) => transpose(x, p[q])"""
    if not (inner := producer(op.operand, hlo.transpose)):
        return None
    permutation = [inner.permutation[each] for each in op.permutation]
    return make(hlo.transpose, inner.operand, op.type, permutation=permutation)


@equation(*_MOVES)
def merge_reshapes(op: Any) -> Replacement:
    """f(g(x)) => reshape(x), if f and g keep the number and the order of the elements"""
    inner = producer(op.operand, *_MOVES)
    if inner and _is_reshape(op) and _is_reshape(inner):
        return make(hlo.reshape, inner.operand, op.type)
    return None


@equation(*_MOVES)
def merge_broadcasts(op: Any) -> Replacement:
    """f(g(x)) => broadcast_in_dim(x), if f and g keep dimensions whole, and one is a broadcast"""
    inner = producer(op.operand, *(_MOVES if isinstance(op, _BROADCASTS) else _BROADCASTS))
    if not inner or (first := _destinations(inner)) is None:
        return None
    if (second := _destinations(op) if first else {}) is None or not op.type.size:
        return None
    return _broadcast(inner.operand, op.type, {dim: second[to] for dim, to in first.items()})


@equation(hlo.slice)
def slice_of_broadcast(op: Any) -> Replacement:
    """slice(broadcast_in_dim(x)) => broadcast_in_dim(x), if it cuts only repeated dimensions"""
    inner = producer(op.operand, hlo.broadcast_in_dim)
    if not inner or (moved := _destinations(inner)) is None:
        return None
    is_whole = all(shape_of(op)[to] == shape_of(inner)[to] for to in moved.values())
    return _broadcast(inner.operand, op.type, moved) if is_whole else None


@equation(hlo.slice)
def merge_slices(op: Any) -> Replacement:
    """x[a::s][b::t] => x[a + b * s :: s * t], with as many elements"""
    if not (inner := producer(op.operand, hlo.slice)) or not op.type.size:
        return None
    starts = [a + b * s for a, b, s in zip(inner.start_indices, op.start_indices, inner.strides)]
    steps = [s * t if n > 1 else 1 for s, t, n in zip(inner.strides, op.strides, shape_of(op))]
    ends = [start + (n - 1) * step + 1 for start, step, n in zip(starts, steps, shape_of(op))]
    bounds = {"start_indices": starts, "limit_indices": ends, "strides": steps}
    return make(hlo.slice, inner.operand, op.type, **bounds)


@equation(hlo.reverse)
def merge_reverses(op: Any) -> Replacement:
    """reverse(reverse(x, a), b) => reverse(x, the dimensions in just one of a and b)"""
    if not (inner := producer(op.operand, hlo.reverse)):
        return None
    dimensions = sorted({*inner.dimensions} ^ {*op.dimensions})
    return make(hlo.reverse, inner.operand, op.type, dimensions=dimensions)


@equation(hlo.convert)
def merge_converts(op: Any) -> Replacement:
    """convert(convert(x)) => convert(x), if the inner one is exact"""
    if not (inner := producer(op.operand, hlo.convert)):
        return None
    source, middle, target = (each.type.element for each in (inner.operand, inner, op))
    # Out of range, an integer wraps where a float saturates.
    wraps = type(source) is type(target) is not type(middle) and not _holds(target, source)
    if not _holds(middle, source) or wraps:
        return None
    return make(hlo.convert, inner.operand, op.type)


def _holds(wide: Any, narrow: Any) -> bool:
    """Whether every value of the element type `narrow` is known to be one of `wide`."""
    floats = f16, bf16, f32, f64
    if isinstance(narrow, FloatType):
        return narrow in floats and wide in floats and wide.width > narrow.width
    if not isinstance(narrow, IntegerType) or not (isinstance(wide, IntegerType) or wide in floats):
        return False
    if isinstance(wide, IntegerType):
        return limits(wide)[0] <= limits(narrow)[0] and limits(narrow)[1] <= limits(wide)[1]
    return bool(limits(narrow)[1] < 2 << wide.format.fraction_bits)


def _destinations(op: Any) -> dict[int, int] | None:
    """Where the op puts each dimension whose size is not 1, if it keeps them whole and static."""
    if not op.type.size or not op.operand.type.size:
        return None
    before, after = shape_of(op.operand), shape_of(op)
    kept = [dim for dim, size in enumerate(before) if size != 1]
    if isinstance(op, hlo.reshape):
        targets = [dim for dim, size in enumerate(after) if size != 1]
        is_whole = [before[dim] for dim in kept] == [after[dim] for dim in targets]
        return dict(zip(kept, targets)) if is_whole else None
    if isinstance(op, hlo.transpose):
        return {dim: op.permutation.index(dim) for dim in kept}
    if isinstance(op, hlo.broadcast):
        return {dim: dim + len(op.broadcast_sizes) for dim in kept}
    return {dim: op.broadcast_dimensions[dim] for dim in kept}


def _is_reshape(op: Any) -> bool:
    if isinstance(op, hlo.reshape):
        return True
    if (moved := _destinations(op)) is None or op.type.size != op.operand.type.size:
        return False
    return [*moved.values()] == sorted(moved.values())


def _broadcast(x: Value, type_: Any, moved: dict[int, int]) -> Replacement:
    """A broadcast of x. Its other dimensions, of size 1, need a place each too."""
    rank = len(shape_of(x))
    if rank > len(type_.shape):
        return None
    free = (dim for dim in range(len(type_.shape)) if dim not in moved.values())
    dims = [moved[dim] if dim in moved else next(free) for dim in range(rank)]
    return make(hlo.broadcast_in_dim, x, type_, broadcast_dimensions=dims)


RULES = (
    merge_transposes,
    merge_reshapes,
    merge_broadcasts,
    slice_of_broadcast,
    merge_slices,
    merge_reverses,
    merge_converts,
)
