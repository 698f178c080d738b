"""Rules that simplify an op using the op that defines its tensor operand."""

from math import prod
from typing import Any

from ....drivers.mlir.folding import simplifies
from ....ir import Op
from ....ir.mlir.attributes import DenseElementsAttr
from ... import arith
from ...shaped_common import rules as shared
from ...shaped_common.checks import accepts_operands, shape_of
from ...shaped_common.constants import (
    attribute_of,
    dense,
    element_at,
    is_plain,
    position_in,
    reshaped_elements,
    sliced_elements,
)
from ...shaped_common.mixed import constant_int, same
from ...shaped_common.queries import position
from ...shaped_common.rules import bypass_cast, join_casts
from ...shaped_common.slices import same_slice
from ..ops.access import extract, insert
from ..ops.creation import empty, from_elements, generate, splat
from ..ops.gather_scatter import gather
from ..ops.queries import bitcast, cast, dim, rank
from ..ops.reshapes import collapse_shape, expand_shape, reshape
from ..ops.slices import extract_slice, insert_slice


@simplifies(cast, bitcast)
def join_tensor_casts(op: Op) -> Op | None:
    """cast(cast(t)) => cast(t) or t"""
    return join_casts(op)


@simplifies(extract, dim, rank, reshape)
def absorb_tensor_cast(op: Op) -> Op | None:
    """op(cast(t)) => op(t), if t is ranked"""
    return bypass_cast(op, cast)


@simplifies(dim)
def dim_of_insertion(op: Op) -> Op | None:
    """dim(insert(x, t), i) => dim(t, i), and the same for insert_slice"""
    source: Any = op.source
    if isinstance(source, insert) or isinstance(source, insert_slice):  # noqa: SIM101
        return op.set_operand(0, source.dest)
    return None


@simplifies(dim)
def dim_of_collapse(op: Op) -> Op | None:
    """dim(collapse_shape(t), i) => dim(t, j), if all other dimensions of j's group have size 1"""
    source: Any = op.source
    if not isinstance(source, collapse_shape) or (at := position(op)) is None:
        return None
    sizes = shape_of(source.source)
    others = [dimension for dimension in source.groups[at] if sizes[dimension] != 1]
    if len(others) != 1:
        return None
    return op.replace(dim(source.source, others[0]).but(attributes=op.attributes))


@simplifies(extract)
def extract_past_insert(op: Op) -> Op | None:
    """extract(insert(x, t, i), j) => extract(t, j), if i and j are different constants"""
    source: Any = op.source
    if not isinstance(source, insert):
        return None
    pairs = zip(map(constant_int, source.indices), map(constant_int, op.indices))
    apart = any(None not in (a, b) and a != b for a, b in pairs)
    return op.set_operand(0, source.dest) if apart else None


@simplifies(extract)
def extract_of_generate(op: Op) -> Op | None:
    """extract(generate(body), i) => body(i), if the body has no effects"""
    source: Any = op.source.op
    if not isinstance(source, generate) or any(
        inner.traits.effects != frozenset() for inner in op.source.op.walk()
    ):
        return None
    return op.inline(op.source.body.entry, op.indices)


@simplifies(insert, insert_slice)
def overwrite_insertion(op: Op) -> Op | None:
    """insert(y, insert(x, t, i), i) => insert(y, t, i), and the same for insert_slice"""
    inner = op.dest.op
    if inner is None or inner.name != op.name:
        return None
    again = same(op.indices, inner.indices) if op.name == insert.op_name else same_slice(op, inner)
    return op.set_operand(1, inner.dest) if again else None


@simplifies(from_elements)
def reassemble(op: Op) -> Op | None:
    """from_elements(t[0], t[1], ...) => t"""
    elements: Any = op.elements
    if not elements or not isinstance(elements[0], extract):
        return None
    source = elements[0].source
    in_order = source.type is op.type and all(
        isinstance(each, extract)
        and each.source == source
        and position_in(shape_of(op), each.indices) == at
        for at, each in enumerate(elements)
    )
    return op.replace(source) if in_order else None


@simplifies(extract_slice, collapse_shape, expand_shape, reshape, gather)
def select_from_uniform(op: Op) -> Op | None:
    """op(splat(x)) => splat(x), and the same for `empty` and a constant, if op's type is static"""
    source: Any = op.source
    type_: Any = op.type
    if type_.size is None:
        return None
    if isinstance(source, splat):
        return op.replace(splat(source.value, type_.shape, type=type_))
    if isinstance(source, empty):
        return op.replace(empty(type_))
    element = element_at(attribute_of(source))
    constant = None if element is None else dense(type_, [element])
    return None if constant is None else op.replace(constant)


@simplifies(collapse_shape, expand_shape, reshape)
def reshape_elements(op: Op) -> Op | None:
    """reshape(from_elements(xs)) => from_elements(xs), and the same for a constant"""
    source: Any = op.source
    type_: Any = op.type
    if not is_plain(type_) or type_.size != source.type.size:
        return None
    if isinstance(source, from_elements):
        return op.replace(from_elements(source.elements, type_))
    # With another user, the data would be duplicated.
    if isinstance(elements := attribute_of(source), DenseElementsAttr) and source.has_one_use:
        reshaped = reshaped_elements(elements, type_)
        return None if reshaped is None else op.replace(arith.constant(reshaped))
    return None


@simplifies(extract_slice)
def slice_elements(op: Op) -> Op | None:
    """extract_slice(c) => the constant of those elements, if c is large and NumPy is installed"""
    source: Any = op.source
    type_: Any = op.type
    if not isinstance(elements := attribute_of(source), DenseElementsAttr) or not is_plain(type_):
        return None
    lists: Any = [[*map(constant_int, each)] for each in (op.offsets, op.sizes, op.strides)]
    if any(None in each for each in lists) or 0 in lists[2] or prod(lists[1]) != type_.size:
        return None
    if min(lists[1], default=0) < 1 or type_.size * len(source.users) > source.type.size:
        return None  # If each user took such a slice, the data would grow.
    ranges = [range(start, start + size * step, step) for start, size, step in zip(*lists)]
    sliced = sliced_elements(elements, ranges, type_)
    return None if sliced is None else op.replace(arith.constant(sliced))


@simplifies(reshape)
def reshape_original(op: Op) -> Op | None:
    """reshape(reshape(t, a), b) => reshape(t, b)"""
    source: Any = op.source
    if isinstance(source, reshape) and accepts_operands(op, [source.source, op.shape]):
        return op.set_operand(0, source.source)
    return None


@simplifies(collapse_shape, expand_shape)
def join_tensor_reshapes(op: Op) -> Op | None:
    """reshape(reshape(t)) => reshape(t), if a single collapse or expansion is equivalent"""
    return shared.merge_reshapes(op, cast, collapse_shape, expand_shape)
