"""Rules for the ops that also return a carry or a high half."""

from ....ir import Op
from ..ops.casts import extsi, trunci
from ..ops.constants import constant, constant_value
from ..ops.elements import splat, width_of
from ..ops.integers import addi, addui_extended, muli, mulsi_extended, mului_extended, shrsi, shrui
from .casts import common_extension
from .equations import Replacement, defining_op, equation


@equation(addui_extended)
def no_carry(op: Op) -> Replacement:
    """addui_extended(x, 0) => x, false; and it is x + y if the carry is unused"""
    (x, y), carry = op.operands, op.results[1]
    if splat(y) == 0:
        return x, constant(0, carry.type)
    return None if carry.is_used else (addi(x, y), constant(0, carry.type))


@equation(mulsi_extended, mului_extended)
def low_half_only(op: Op) -> Replacement:
    """mul_extended(x, y) => x * y, if the high half is unused"""
    return None if op.results[1].is_used else (muli(*op.operands),) * 2


@equation(mulsi_extended, mului_extended)
def trivial_wide_product(op: Op) -> Replacement:
    """mul_extended(x, 0) => 0, 0 and mul_extended(x, 1) => x, the high half of ext x"""
    x, y = op.operands
    if splat(y) == 0:
        return y, y
    if isinstance(op, mului_extended):
        return (x, constant(0, x.type)) if splat(y) == 1 else None
    if constant_value(y) == 1:
        return x, shrsi(x, constant(width_of(x.type) - 1, x.type))
    return None


@equation(trunci)
def high_half(op: Op) -> Replacement:
    """trunci((ext x * ext y) >> w) => the high half of mul_extended(x, y)

    x, y and the result have w bits, the product at least 2w, and both extensions are the same.
    """
    width, wide = width_of(op.type), op.operands[0]
    shift = defining_op(wide, shrui, shrsi)
    if not shift or splat(shift.rhs) != width or width_of(wide.type) < 2 * width:
        return None
    product = defining_op(shift.lhs, muli)
    if not product or not (extended := common_extension(product)):
        return None
    extension, x, y = extended
    multiply = mulsi_extended if extension.name == extsi.op_name else mului_extended
    return multiply(x, y).results[1] if x.type is op.type else None


RULES = (no_carry, low_half_only, trivial_wide_product, high_half)
