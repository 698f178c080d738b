"""Simplifications of integer arithmetic."""

import operator

from ...ir import Failure, Op
from ...strategies import Group, rule
from .constants import constant, constant_value
from .integers import addi, andi, muli, ori, shli, shrsi, shrui, subi, xori

_WRAPPING = {
    addi.op_name: operator.add,
    subi.op_name: operator.sub,
    muli.op_name: operator.mul,
    andi.op_name: operator.and_,
    ori.op_name: operator.or_,
    xori.op_name: operator.xor,
}


@rule(*_WRAPPING)
def fold_constants(op: Op) -> Op | None:
    """m op n => the constant that it comes to, wrapped to the width"""
    left, right = map(constant_value, op.operands)
    if left is None or right is None:
        return None
    return op.replace(constant(_WRAPPING[op.name](left, right), op.type))


@rule(addi, muli, andi, ori, xori)
def constant_to_right(op: Op) -> Op | None:
    """n op x => x op n, if op commutes and x is no constant"""
    left, right = op.operands
    if constant_value(left) is None or constant_value(right) is not None:
        return None
    return op.set_operands(right, left)


@rule(addi, subi, ori, xori, shli, shrsi, shrui)
def right_zero(op: Op) -> Op | None:
    """x op 0 => x"""
    x, y = op.operands
    return op.replace(x) if constant_value(y) == 0 else None


@rule(muli)
def times_one(op: Op) -> Op | None:
    """x * 1 => x"""
    x, y = op.operands
    return op.replace(x) if constant_value(y) == 1 else None


@rule(muli, andi)
def absorbing_zero(op: Op) -> Op | None:
    """x * 0 => 0 and x & 0 => 0"""
    zero = op.operands[1]
    return op.replace(zero) if constant_value(zero) == 0 else None


@rule(andi, ori)
def idempotent(op: Op) -> Op | None:
    """x & x => x and x | x => x"""
    x, y = op.operands
    return op.replace(x) if x == y else None


@rule(subi, xori)
def cancel(op: Op) -> Op | Failure | None:
    """x - x => 0 and x ^ x => 0, if the shape is static"""
    x, y = op.operands
    if x != y:
        return None
    shape = getattr(op.type, "shape", ())
    if shape is None or None in shape:
        return Failure(f"there is no constant of the dynamic type {op.type}")
    return op.replace(constant(0, op.type))


simplify = Group(
    "arith",
    fold_constants,
    constant_to_right,
    right_zero,
    times_one,
    absorbing_zero,
    idempotent,
    cancel,
)
