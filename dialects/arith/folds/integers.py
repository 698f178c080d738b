"""Evaluators for the integer ops.

An op is not folded if it has undefined behaviour, or shifts by the bit width or more. An op that is
poison only because of its flags folds to the value it would have without them.
"""

import operator
from collections.abc import Callable

from ..ops import casts, integers
from ..ops.comparisons import cmpi, select
from ..ops.elements import limits, signed
from ..ops.elementwise import EVALUATORS, Elementwise, Evaluator, FoldContext, evaluates
from ..ops.predicates import holds

_Binary = Callable[[int, int], int]


def _unsigned(function: _Binary) -> Evaluator:
    return lambda _, a, b: function(a, b)


def _signed(function: _Binary) -> Evaluator:
    return lambda ctx, a, b: function(signed(a, ctx.source.width), signed(b, ctx.source.width))


def _unsigned_division(function: _Binary) -> Evaluator:
    return lambda _, a, b: function(a, b) if b else None


def _signed_division(function: _Binary) -> Evaluator:
    def evaluate(ctx: FoldContext, a: int, b: int) -> int | None:
        width = ctx.source.width
        a, b = signed(a, width), signed(b, width)
        return None if b == 0 or (a, b) == (limits(width, True)[0], -1) else function(a, b)

    return evaluate


def _shift(function: _Binary, is_signed: bool = False) -> Evaluator:
    def evaluate(ctx: FoldContext, a: int, b: int) -> int | None:
        width = ctx.source.width
        return function(signed(a, width) if is_signed else a, b) if b < width else None

    return evaluate


def divide_up(a: int, b: int) -> int:
    return -(-a // b)


def divide_toward_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else divide_up(a, b)


_TABLE: dict[type[Elementwise], Evaluator] = {
    integers.addi: _unsigned(operator.add),
    integers.subi: _unsigned(operator.sub),
    integers.muli: _unsigned(operator.mul),
    integers.andi: _unsigned(operator.and_),
    integers.ori: _unsigned(operator.or_),
    integers.xori: _unsigned(operator.xor),
    integers.maxui: _unsigned(max),
    integers.minui: _unsigned(min),
    integers.maxsi: _signed(max),
    integers.minsi: _signed(min),
    integers.shli: _shift(operator.lshift),
    integers.shrui: _shift(operator.rshift),
    integers.shrsi: _shift(operator.rshift, is_signed=True),
    integers.divui: _unsigned_division(operator.floordiv),
    integers.ceildivui: _unsigned_division(divide_up),
    integers.remui: _unsigned_division(operator.mod),
    integers.divsi: _signed_division(divide_toward_zero),
    integers.ceildivsi: _signed_division(divide_up),
    integers.floordivsi: _signed_division(operator.floordiv),
    integers.remsi: _signed_division(lambda a, b: a - b * divide_toward_zero(a, b)),
}
EVALUATORS.update({op.op_name: evaluator for op, evaluator in _TABLE.items()})


@evaluates(integers.addui_extended)
def _sum_and_carry(ctx: FoldContext, a: int, b: int) -> tuple[int, int]:
    return a + b, (a + b) >> ctx.source.width


@evaluates(integers.mului_extended)
def _halves(ctx: FoldContext, a: int, b: int) -> tuple[int, int]:
    return a * b, (a * b) >> ctx.source.width


@evaluates(integers.mulsi_extended)
def _signed_halves(ctx: FoldContext, a: int, b: int) -> tuple[int, int]:
    return _halves(ctx, signed(a, ctx.source.width), signed(b, ctx.source.width))


@evaluates(casts.extui, casts.trunci, casts.index_castui, casts.bitcast)
def _same_bits(_: FoldContext, a: int) -> int:
    return a


@evaluates(casts.extsi, casts.index_cast)
def _same_signed_number(ctx: FoldContext, a: int) -> int:
    return signed(a, ctx.source.width)


@evaluates(cmpi)
def _compare(ctx: FoldContext, a: int, b: int) -> int:
    predicate = ctx.op.predicate
    if predicate.startswith("s"):
        a, b = signed(a, ctx.source.width), signed(b, ctx.source.width)
    return int(holds(predicate[-2:], a, b))


@evaluates(select)
def _choose(_: FoldContext, condition: int, a: int, b: int) -> int:
    return a if condition else b
