"""Rules that make types more static, using the sizes in constants and casts."""

from typing import Any

from ....drivers.mlir.folding import simplifies
from ....ir import Op
from ...shaped_common import rules as shared
from ...shaped_common.checks import class_of, implies, shape_of, type_of
from ...shaped_common.mixed import dynamics, folded, statics
from ...shaped_common.rules import rebuilt, strip_cast
from ...shaped_common.slices import dropped_dims, folded_slice, kept_dims_of, slice_lists
from ..ops.access import insert
from ..ops.creation import empty, generate, splat
from ..ops.pad_concat import concat, pad
from ..ops.queries import cast
from ..ops.reshapes import collapse_shape, expand_shape
from ..ops.slices import extract_slice, insert_slice, parallel_insert_slice, resized


def _with_sizes(op: Any, sizes: Any) -> Any:
    """A draft of an `empty`, a `splat` or a `generate` like `op`."""
    type_ = resized(op.type, statics(sizes))
    if op.name == splat.op_name:
        return splat(op.value, sizes, type=type_)
    if op.name == generate.op_name:
        return generate(type_, dynamics(sizes), body=op.body)
    return empty(type_, dynamics(sizes))


def _most_static(*shapes: Any) -> list[Any]:
    """For each dimension, the first static size among these shapes, or else the first item."""
    return [next((s for s in sizes if isinstance(s, int)), sizes[0]) for sizes in zip(*shapes)]


@simplifies(empty, splat, generate)
def refine_sizes(op: Op) -> Op | None:
    """empty(constant) => cast(empty()), if it is not negative. Likewise for splat and generate."""
    sizes = folded(op.sizes, 0)
    return None if sizes == op.sizes else rebuilt(op, cast, lambda: _with_sizes(op, sizes))


@simplifies(cast)
def cast_of_empty(op: Op) -> Op | None:
    """cast(empty(n)) => empty(), if the cast makes n static"""
    source: Any = op.source
    type_: Any = op.type
    if not isinstance(source, empty) or not implies(type_.shape, shape_of(source)):
        return None
    new = empty(type_, dynamics(_most_static(source.sizes, type_.shape)))
    return op.replace(new.but(attributes=op.source.op.attributes))


@simplifies(extract_slice)
def refine_extract_slice(op: Op) -> Op | None:
    """extract_slice(cast(t), constants) => cast(extract_slice(t, numbers))"""
    source, lists = strip_cast(op.source, cast), folded_slice(op)
    if source == op.source and lists == slice_lists(op):
        return None
    type_ = extract_slice.infer_type(type_of(op), *lists, drop=dropped_dims(op, op))
    return rebuilt(op, cast, lambda: extract_slice(source, *lists, type=type_))


@simplifies(insert_slice, parallel_insert_slice)
def refine_insert_slice(op: Op) -> Op | None:
    """insert_slice(cast(s), cast(t), constants) => cast(insert_slice(s, t, numbers))"""
    offsets, sizes, strides = map(list, folded_slice(op))
    source, dest, left = strip_cast(op.source, cast), op.dest, kept_dims_of(op, op.source)
    shape = _most_static(shape_of(source), statics(sizes[at] for at in left))
    if op.results:
        dest = strip_cast(dest, cast)
    else:  # `in_parallel` cannot contain a cast
        shape, sizes = list(shape_of(source)), list(op.sizes)
    for at, size in zip(left, shape):
        sizes[at] = sizes[at] if size is None else size
    if dest == op.dest and (offsets, sizes, strides) == tuple(map(list, slice_lists(op))):
        return None
    type_ = resized(source.type, shape)
    part = source if type_ is source.type else cast(source, type_)
    return rebuilt(op, cast, lambda: class_of(op)(part, dest, offsets, sizes, strides))


@simplifies(insert)
def refine_insert(op: Op) -> Op | None:
    """insert(x, cast(t), i) => cast(insert(x, t, i)), if the cast only erases static sizes"""
    dest = strip_cast(op.dest, cast)
    if dest == op.dest:
        return None
    return rebuilt(op, cast, lambda: insert(op.value, dest, op.indices))


@simplifies(pad)
def refine_pad(op: Op) -> Op | None:
    """pad(cast(t), constants) => cast(pad(t, numbers)), if none is negative"""
    source, low, high = strip_cast(op.source, cast), folded(op.low, 0), folded(op.high, 0)
    if (source, low, high) == (op.source, op.low, op.high):
        return None
    shape = _most_static(shape_of(op), pad.infer_type(source.type, low, high).shape)
    type_ = resized(type_of(op), shape)
    return rebuilt(op, cast, lambda: pad(source, low, high, op.body, nofold=op.nofold, type=type_))


@simplifies(concat)
def refine_concat(op: Op) -> Op | None:
    """concat(cast(a), b) => cast(concat(a, b)), if the cast only erases static sizes"""
    inputs = tuple(strip_cast(each, cast) for each in op.inputs)
    inferred = concat.infer_type([each.type for each in inputs], op.dimension)
    type_ = resized(type_of(op), _most_static(shape_of(op), inferred.shape))
    if inputs == op.inputs and type_ is op.type:
        return None
    return rebuilt(op, cast, lambda: concat(inputs, op.dimension, type=type_))


@simplifies(collapse_shape)
def refine_tensor_collapse(op: Op) -> Op | None:
    """collapse_shape(cast(t)) => cast(collapse_shape(t)), if the cast only erases static sizes"""
    return shared.refine_collapse(op, cast)


@simplifies(expand_shape)
def refine_tensor_expansion(op: Op) -> Op | None:
    """expand_shape(cast(t), constants) => cast(expand_shape(t, numbers))"""
    return shared.refine_expansion(op, cast)
