"""Rules for pairs of integer ops that cancel, or whose constants can be combined."""

from collections.abc import Callable
from typing import Any

from ....ir import Op, Value
from ....ir.mlir.kit.constraints import element_of
from ..ops.constants import constant, constant_value
from ..ops.elements import limits, signed, splat, width_of
from ..ops.elementwise import EVALUATORS, FoldContext
from ..ops.integers import (
    addi,
    andi,
    divsi,
    divui,
    maxsi,
    maxui,
    minsi,
    minui,
    muli,
    ori,
    subi,
    xori,
)
from .equations import Replacement, class_of, defining_op, equation, operand_orders


@equation(addi, fed_by=[subi], repeats=True)
def add_back(op: Op) -> Replacement:
    """(x - y) + y => x"""
    for difference, y in operand_orders(op):
        if (inner := defining_op(difference, subi)) and inner.operands[1] == y:
            return inner.operands[0]
    return None


@equation(subi, fed_by=[addi, subi], repeats=True)
def take_back(op: Op) -> Replacement:
    """(x + y) - y => x, x - (x - y) => y and (x - y) - x => 0 - y"""
    left, right = op.operands
    if (total := defining_op(left, addi)) and right in total.operands:
        return _other_operand(total, right)
    if (inner := defining_op(right, subi)) and inner.lhs == left:
        return inner.operands[1]
    if (inner := defining_op(left, subi)) and inner.lhs == right:
        return subi(constant(0, op.type), inner.rhs)
    return None


@equation(xori, fed_by=[xori], repeats=True)
def flip_back(op: Op) -> Replacement:
    """(x ^ y) ^ y => x"""
    for flipped, y in operand_orders(op):
        if (inner := defining_op(flipped, class_of(op))) and (
            x := _other_operand(inner, y)
        ) is not None:
            return x
    return None


@equation(divsi, divui, fed_by=[muli], repeats=True)
def divide_back(op: Op) -> Replacement:
    """(x * y) / y => x, if the product has `nsw` for a signed division or `nuw` for unsigned"""
    left, y = op.operands
    product = defining_op(left, muli)
    flag = "nsw" if isinstance(op, divsi) else "nuw"
    return _other_operand(product, y) if product and flag in product.overflow else None


@equation(addi, subi, fed_by=[subi, muli])
def add_negation(op: Op) -> Replacement:
    """x + -y => x - y and x - -y => x + y, where -y is 0 - y or y * -1"""
    for x, negation in operand_orders(op):
        if (y := _negated(negation)) is not None:
            return subi(x, y) if isinstance(op, addi) else addi(x, y)
    return None


@equation(addi, subi, fed_by=[constant])
def gather_offsets(op: Op) -> Replacement:
    """±(±x ± m) ± n => x + k or k - x

    An overflow flag is kept if both ops have it and computing k does not overflow in that sense.
    """
    if not (outer := _offset(op)):
        return None
    term, sign, n_sign, n = outer
    if not (source := defining_op(term, addi, subi)) or not (inner := _offset(source)):
        return None
    x, x_sign, m_sign, m = inner
    k, flags = _combined(op, source, lambda m, n: sign * m_sign * m + n_sign * n, m, n)
    return addi(x, k, flags) if sign == x_sign else subi(k, x, flags)


@equation(muli, fed_by=[constant])
def gather_factors(op: Op) -> Replacement:
    """(x * m) * n => x * k

    An overflow flag is kept if both ops have it and computing k does not overflow in that sense.
    """
    if not (found := _nested(op)):
        return None
    inner, m, n = found
    k, flags = _combined(op, inner, lambda m, n: m * n, m, n)
    return muli(inner.operands[0], k, flags)


@equation(andi, ori, xori, minsi, maxsi, minui, maxui, fed_by=[constant])
def gather_constants(op: Op) -> Replacement:
    """(x op m) op n => x op k, for &, |, ^, min and max"""
    if not (found := _nested(op)):
        return None
    inner, m, n = found
    k: Any = EVALUATORS[op.name](FoldContext(op, [], element_of(op.type)), m, n)
    gathered: Replacement = class_of(op)(inner.operands[0], constant(k, op.type))
    return gathered


def _other_operand(op: Op, known: Value) -> Value | None:
    x, y = op.operands
    return x if y == known else y if x == known else None


def _negated(value: Value) -> Value | None:
    if (op := defining_op(value, subi, muli)) is None:
        return None
    x, y = op.operands
    if op.name == subi.op_name:
        return y if splat(x) == 0 else None
    return x if constant_value(y) == -1 else None


def _offset(op: Op) -> tuple[Value, int, int, int] | None:
    """Match ±x ± n. Returns x, the sign of x, the sign of n and the bits of n."""
    x, y = op.operands
    sign = 1 if op.name == addi.op_name else -1
    if (bits := splat(y)) is not None:
        return x, 1, sign, bits
    return None if (bits := splat(x)) is None else (y, sign, 1, bits)


def _nested(op: Op) -> tuple[Op, int, int] | None:
    """Match (x op m) op n. Returns the inner op, m and n."""
    left, right = op.operands
    if (n := splat(right)) is None or not (inner := defining_op(left, class_of(op))):
        return None
    return None if (m := splat(inner.operands[1])) is None else (inner, m, n)


def _combined(
    outer: Op, inner: Op, combine: Callable[[int, int], int], m: int, n: int
) -> tuple[constant, frozenset[str]]:
    """Combine two constants. Returns the new one and the overflow flags that still hold."""
    width = width_of(outer.type)

    def fits(is_signed: bool) -> bool:
        least, greatest = limits(width, is_signed)
        exact = combine(signed(m, width), signed(n, width)) if is_signed else combine(m, n)
        return least <= exact <= greatest

    flags = frozenset(flag for flag in outer.overflow & inner.overflow if fits(flag == "nsw"))
    return constant(combine(m, n), outer.type), flags


RULES = (
    add_back,
    take_back,
    flip_back,
    divide_back,
    add_negation,
    gather_offsets,
    gather_factors,
    gather_constants,
)
