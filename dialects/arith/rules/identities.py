"""Rules that reduce an integer op to one of its operands or to a constant."""

from collections.abc import Callable

from ....ir import Op
from ..ops.constants import constant, constant_value
from ..ops.elements import splat, width_of
from ..ops.integers import (
    addi,
    andi,
    ceildivsi,
    ceildivui,
    divsi,
    divui,
    floordivsi,
    maxsi,
    maxui,
    minsi,
    minui,
    muli,
    ori,
    remsi,
    remui,
    shli,
    shrsi,
    shrui,
    subi,
    xori,
)
from .equations import Replacement, class_of, defining_op, equation, operand_orders

_SHIFTS = (shli, shrsi, shrui)
_QUOTIENTS = (divsi, divui, ceildivsi, ceildivui, floordivsi)
_PAIRS = ((andi, ori), (minsi, maxsi), (minui, maxui))
_DUAL = {a.op_name: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_LATTICE = (andi, ori, minsi, maxsi, minui, maxui)

# The identity element of each op, as a function of the bit width.
_IDENTITY: dict[str, Callable[[int], int]] = {
    andi.op_name: lambda width: (1 << width) - 1,
    minui.op_name: lambda width: (1 << width) - 1,
    minsi.op_name: lambda width: ((1 << width) - 1) >> 1,
    ori.op_name: lambda _: 0,
    maxui.op_name: lambda _: 0,
    maxsi.op_name: lambda width: 1 << width >> 1,
}


@equation(addi, subi, xori, *_SHIFTS, fed_by=[constant])
def right_zero(op: Op) -> Replacement:
    """x op 0 => x"""
    x, y = op.operands
    return x if splat(y) == 0 else None


@equation(muli, *_QUOTIENTS, fed_by=[constant])
def right_one(op: Op) -> Replacement:
    """x * 1 => x and x / 1 => x"""
    x, y = op.operands
    return x if splat(y) == 1 else None


@equation(muli, fed_by=[constant])
def times_zero(op: Op) -> Replacement:
    """x * 0 => 0"""
    zero = op.operands[1]
    return zero if splat(zero) == 0 else None


@equation(*_SHIFTS, *_QUOTIENTS, remsi, remui, fed_by=[constant])
def left_zero(op: Op) -> Replacement:
    """0 op x => 0, for a shift or a division, unless x is a constant (folding handles that)"""
    zero, x = op.operands
    return zero if splat(zero) == 0 and splat(x) is None else None


@equation(remsi, remui, fed_by=[constant])
def remainder_by_one(op: Op) -> Replacement:
    """x % 1 => 0"""
    return constant(0, op.type) if splat(op.operands[1]) == 1 else None


@equation(*_LATTICE, fed_by=[constant])
def extreme_operand(op: Op) -> Replacement:
    """min(x, maximum) => x and min(x, minimum) => minimum, and likewise for max, & and |"""
    x, y = op.operands
    if (bits := splat(y)) is None:
        return None
    width = width_of(op.type)
    if bits == _IDENTITY[op.name](width):
        return x
    return y if bits == _IDENTITY[_DUAL[op.name].op_name](width) else None


@equation(*_LATTICE, repeats=True)
def idempotent(op: Op) -> Replacement:
    """x op x => x and x op (x op y) => x op y, for &, |, min and max"""
    for x, other in operand_orders(op):
        if x == other or ((inner := defining_op(other, class_of(op))) and x in inner.operands):
            return other
    return None


@equation(*_LATTICE, fed_by=_LATTICE, repeats=True)
def absorb(op: Op) -> Replacement:
    """x & (x | y) => x and min(x, max(x, y)) => x, and their duals"""
    for x, other in operand_orders(op):
        if (inner := defining_op(other, _DUAL[op.name])) and x in inner.operands:
            return x
    return None


@equation(andi, ori, fed_by=[xori], repeats=True)
def complement(op: Op) -> Replacement:
    """x & ~x => 0 and x | ~x => -1"""
    for x, other in operand_orders(op):
        if (flip := defining_op(other, xori)) and flip.lhs == x and constant_value(flip.rhs) == -1:
            return constant(0 if op.name == andi.op_name else -1, op.type)
    return None


@equation(subi, xori, remsi, remui, repeats=True)
def cancel(op: Op) -> Replacement:
    """x - x => 0, x ^ x => 0 and x % x => 0, unless x is a constant"""
    x, y = op.operands
    return constant(0, op.type) if x == y and splat(x) is None else None


@equation(*_QUOTIENTS, repeats=True)
def self_quotient(op: Op) -> Replacement:
    """x / x => 1, unless x is a constant"""
    x, y = op.operands
    return constant(1, op.type) if x == y and splat(x) is None else None


RULES = (
    right_zero,
    right_one,
    times_zero,
    left_zero,
    remainder_by_one,
    extreme_operand,
    idempotent,
    absorb,
    complement,
    cancel,
    self_quotient,
)
