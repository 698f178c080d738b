"""Folding ops on constants, if NumPy is there. A broadcast stays a broadcast."""

from typing import Any

from ....ir import Value
from ....ir.mlir.attributes import DenseElementsAttr, TensorType
from ....ir.mlir.attributes.dense import has_numpy
from .. import generated as hlo
from .equations import (
    Replacement,
    broadcast_constant,
    equation,
    make,
    make_constant,
    producer,
    shape_of,
)

_SMALL = 1024
"""A constant of up to this many elements may be made even if the program grows."""

_ELEMENTWISE = (
    *(hlo.add, hlo.subtract, hlo.multiply, hlo.divide, hlo.remainder, hlo.maximum, hlo.minimum),
    *(hlo.negate, hlo.abs, hlo.sqrt, hlo.floor, hlo.ceil, hlo.round_nearest_even),
    *(hlo.and_, hlo.or_, hlo.xor, hlo.not_, hlo.compare, hlo.select, hlo.convert),
)


def constant_value(value: Value) -> Any:
    """The read-only NumPy array of a `dense` constant or of a broadcast of one, or else None.

    It has the shape of `value`, but a broadcast takes no memory.
    """
    import numpy as np

    if (found := broadcast_constant(value)) is None:
        return None
    attribute, dims = found
    added = [dim for dim in range(len(shape_of(value))) if dim not in dims]
    array = np.expand_dims(np.asarray(attribute).transpose(np.argsort(dims)), added)
    return np.broadcast_to(array, shape_of(value))


@equation(*_ELEMENTWISE)
def fold_elementwise(op: Any) -> Replacement:
    """op(m, n) => the result, if m and n are constants or broadcast ones and it is well defined"""
    if not _is_foldable(op):
        return None
    from .kernels import compact, evaluate, is_supported

    if not all(is_supported(each.type.element) for each in (op, *op.operands)):
        return None
    operands = [compact(constant_value(each)) for each in op.operands]
    sizes = zip(*(each.shape for each in operands if each.ndim))
    if not _is_affordable(op, TensorType(map(max, sizes), op.type.element)):
        return None
    result = evaluate(op, operands)
    return None if result is None else _constant(op, result)


@equation(hlo.transpose, hlo.reshape, hlo.slice, hlo.reverse)
def fold_rearrangement(op: Any) -> Replacement:
    """op(c) => the result, for a transpose, reshape, slice or reverse of a constant c"""
    if not _is_foldable(op) or not producer(op.operand, hlo.constant):
        return None
    if (source := op.operand.op.value).splat is not None:
        return make_constant(DenseElementsAttr.from_literals(op.type, [source.body]))
    from .kernels import is_supported, rearrange

    if not is_supported(op.type.element) or not _is_affordable(op, op.type):
        return None
    return make_constant(DenseElementsAttr.from_array(rearrange(op, source), op.type))


def _is_foldable(op: Any) -> bool:
    return all(map(broadcast_constant, op.operands)) and bool(op.type.size) and has_numpy()


def _is_affordable(op: Any, new: Any) -> bool:
    """Whether a constant of the type `new` is small, or no larger than those that it frees."""
    freed = 0
    for value in set(op.operands):
        user = op
        while all(each == user for each in value.users):
            if not (user := value.op).operands:
                freed += (user.value.splat is None) * value.type.size * value.type.element.width
                break
            value = user.operand
    return bool(new.size <= _SMALL or new.size * new.element.width <= freed)


def _constant(op: Any, array: Any) -> Replacement:
    """The op's result, from an array that may have size 1 in the dimensions that repeat."""
    import numpy as np

    is_plain_splat = array.size == 1 and all(isinstance(x, hlo.constant) for x in op.operands)
    if array.size == op.type.size or is_plain_splat:
        array = np.broadcast_to(array, shape_of(op))
        return make_constant(DenseElementsAttr.from_array(array, op.type))
    dims = [dim for dim, size in enumerate(array.shape) if size != 1]
    small = make_constant(DenseElementsAttr.from_array(array.squeeze(), op.type.element))
    return make(hlo.broadcast_in_dim, small, op.type, broadcast_dimensions=dims)


RULES = (fold_elementwise, fold_rearrangement)
