"""Ops that give one of their operands, or a known constant.

As in arith, x * 1.0 => x applies even though x may be a signalling NaN. Complex numbers have no
neutral element here, since (inf + 0i) * (1 + 0i) has a NaN in it.
"""

import math
from typing import Any

from ....ir import Value
from ....ir.mlir.attributes import FloatType, IntegerType, i1
from .. import generated as hlo
from .equations import Replacement, equation, full, producer, shape_of, splat

_SHIFTS = hlo.shift_left, hlo.shift_right_arithmetic, hlo.shift_right_logical


@equation(hlo.add, hlo.subtract, hlo.or_, hlo.xor, *_SHIFTS)
def zero_operand(op: Any) -> Replacement:
    """x op 0 => x for +, -, or, xor and shifts; of floats, only x + -0.0 and x - 0.0"""
    for x, number in _constant_operands(op):
        sign = -1 if isinstance(op, hlo.add) and isinstance(number, float) else 1
        if number == 0 and math.copysign(1, number) == sign:
            return x
    return None


@equation(hlo.multiply, hlo.divide)
def one_operand(op: Any) -> Replacement:
    """x * 1 => x and x / 1 => x"""
    return next((x for x, number in _constant_operands(op) if number == 1), None)


@equation(hlo.multiply, hlo.and_, hlo.or_, hlo.minimum, hlo.maximum)
def limit_operand(op: Any) -> Replacement:
    """max(x, least) => x, and(x, ones) => x, and so on; of integers, x * 0 => 0 and the like"""
    for x, number in _constant_operands(op):
        element = op.type.element
        least, most = limits(element) if isinstance(element, IntegerType) else (-math.inf, math.inf)
        ones = -1 if least else most
        neutral, absorbing = {
            "multiply": (None, 0),
            "and": (ones, 0),
            "or": (None, ones),
            "minimum": (most, least),
            "maximum": (least, most),
        }[op.name.removeprefix("stablehlo.")]
        if number == neutral:
            return x
        if number == absorbing and not isinstance(element, FloatType):  # x may be a NaN
            return op.rhs if x == op.lhs else op.lhs  # type: ignore[no-any-return]
    return None


@equation(hlo.and_, hlo.or_, hlo.minimum, hlo.maximum)
def same_operands(op: Any) -> Replacement:
    """x op x => x for and, or, min and max"""
    return op.lhs if op.lhs == op.rhs else None


@equation(hlo.subtract, hlo.xor, hlo.compare)
def integer_with_itself(op: Any) -> Replacement:
    """x - x => 0, xor(x, x) => 0 and compare(x, x) => true or false, if x is an integer"""
    if op.lhs != op.rhs or not isinstance(op.lhs.type.element, IntegerType):
        return None
    holds = isinstance(op, hlo.compare) and op.comparison_direction in ("EQ", "LE", "GE")
    return full(op.type, holds)


@equation(hlo.negate, hlo.not_)
def double_negation(op: Any) -> Replacement:
    """-(-x) => x and not(not(x)) => x"""
    inner = producer(op.operand, hlo.negate, hlo.not_)
    return inner.operand if inner and inner.name == op.name else None


@equation(hlo.select)
def known_selection(op: Any) -> Replacement:
    """select(true, x, y) => x, select(false, x, y) => y and select(p, x, x) => x"""
    condition = True if op.on_true == op.on_false else splat(op.pred)
    return None if condition is None else op.on_true if condition else op.on_false


@equation(hlo.reshape, hlo.slice, hlo.convert, hlo.bitcast_convert, hlo.broadcast)
def same_type(op: Any) -> Replacement:
    """op(x) => x for a reshape, slice, convert or broadcast to the type that x has"""
    return op.operand if op.operand.type == op.type else None


@equation(hlo.transpose, hlo.broadcast_in_dim)
def same_dimensions(op: Any) -> Replacement:
    """op(x) => x for a transpose or broadcast_in_dim that leaves each dimension as it is"""
    dims = op.permutation if isinstance(op, hlo.transpose) else op.broadcast_dimensions
    return op.operand if dims == tuple(range(len(shape_of(op)))) else None


@equation(hlo.pad)
def pad_nothing(op: Any) -> Replacement:
    """pad(x, value) => x, if all the amounts are 0"""
    amounts = *op.edge_padding_low, *op.edge_padding_high, *op.interior_padding
    return None if any(amounts) else op.operand


@equation(hlo.reverse)
def reverse_nothing(op: Any) -> Replacement:
    """reverse(x) => x, if each reversed dimension has at most one element"""
    return op.operand if all(shape_of(op)[each] in (0, 1) for each in op.dimensions) else None


@equation(hlo.concatenate)
def concatenate_one(op: Any) -> Replacement:
    """concatenate(x) => x, also among empty operands"""
    filled = [each for each in op.inputs if shape_of(each)[op.dimension] != 0] or op.inputs[:1]
    return filled[0] if len(filled) == 1 else None


@equation(hlo.get_tuple_element)
def element_of_tuple(op: Any) -> Replacement:
    """get_tuple_element(tuple(x0, x1, ...), i) => xi"""
    inner = producer(op.operand, hlo.tuple_)
    return inner.operands[op.index_] if inner else None


def limits(element: IntegerType) -> tuple[int, int]:
    """The least and the greatest value. In StableHLO, signless integers except i1 are signed."""
    least = 0 if element is i1 or element.signedness == "unsigned" else -(1 << element.width - 1)
    return least, least + (1 << element.width) - 1


def _constant_operands(op: Any) -> list[tuple[Value, int | float]]:
    """Each (x, n) such that the op is `x op n` for a real number n. True is 1."""
    pairs = [(op.lhs, splat(op.rhs)), (op.rhs, splat(op.lhs) if op.traits.commutative else None)]
    real = [(x, number) for x, number in pairs if isinstance(number, int | float)]
    return [(x, abs(number) if op.type.element is i1 else number) for x, number in real]


RULES = (
    zero_operand,
    one_operand,
    limit_operand,
    same_operands,
    integer_with_itself,
    double_negation,
    known_selection,
    same_type,
    same_dimensions,
    pad_nothing,
    reverse_nothing,
    concatenate_one,
    element_of_tuple,
)
