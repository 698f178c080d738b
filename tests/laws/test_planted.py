"""Subtly wrong rules are caught on every seed, and their right twins pass.

Each rule takes `right`, which turns on the side condition or the case that its twin forgets.
"""

import math

import pytest
from stratagem.dialects import arith, scf
from stratagem.laws import Counterexample, check_meaning
from stratagem.strategies import rule

from effort import effort
from languages import Add, Mul, Neg, Num

from .evaluators import EXPRESSIONS, PROGRAMS, Div, Sub, run, value


@rule(Add)
def factor(e, right):
    """a*b + a*c => a*(b + c). The twin also takes a*b + c*a for it."""
    match e:
        case Add(Mul(a, b), Mul(c, d)) if a == c or (not right and a == d):
            return Mul(a, Add(b, d))


@rule(Div)
def divide_twice(e, right):
    """x // m // n => x // (m*n), if n > 0"""
    match e:
        case Div(Div(x, Num(m)), Num(n)) if n > 0 or not right:
            return Div(x, Num(m * n))


@rule(Sub)
def cancel_deep(e, right):
    """(x + -y) - (x - z) => z - y. The twin has it backwards."""
    match e:
        case Sub(Add(x, Neg(y)), Sub(w, z)) if x == w:
            return Sub(z, y) if right else Sub(y, z)


@rule(Add)
def fold_small(e, right):
    """m + n => their sum, through a table that the twin overruns by one"""
    match e:
        case Add(Num(m), Num(n)) if 0 <= m <= 1000 - right:
            return Num(m % 1000 + n)


@rule(Div)
def split_quotient(e, right):
    """(x*m + y) // n => x*(m // n) + y // n, if n divides m"""
    match e:
        case Div(Add(Mul(x, Num(m)), y), Num(n)) if n and (m % n == 0 if right else m >= n > 0):
            return Add(Mul(x, Num(m // n)), Div(y, Num(n)))


@rule(arith.addf)
def add_float_zero(op, right):
    """x + -0.0 => x. With +0.0, it is wrong for x = -0.0 alone."""
    match op:
        case arith.addf(x, y) if (zero := arith.constant_value(y)) == 0:
            if not right or math.copysign(1, zero) < 0:
                return op.replace(x)


@rule(arith.shli)
def shift_twice(op, right):
    """x << m << n => x << (m + n), if that is below the width"""
    match op:
        case arith.shli(arith.shli(x, arith.constant(m)), arith.constant(n)) if m >= 0 <= n:
            if m + n <= getattr(x.type, "width", 64) - right:
                return op.replace(arith.shli(x, arith.constant(m + n, x.type)))


@rule(arith.cmpi)
def successor_is_greater(op, right):
    """x + 1 != x => true. The twin thinks that x + 1 > x as well."""
    match op:
        case arith.cmpi(predicate, arith.addi(x, arith.constant(1)), y) if x == y:
            if predicate == "ne" or (predicate == "sgt" and not right):
                return op.replace(arith.constant(1, "i1"))


@rule(arith.trunci)
def narrow_shift(op, right):
    """trunc(ext(x) >> n) => x >> n, for a signed shift"""
    match op:
        case arith.trunci(arith.shrsi(arith.extsi(x), arith.constant(n))) if x.type == op.type:
            if 0 <= n < x.type.width:
                shift = arith.shrsi if right else arith.shrui
                return op.replace(shift(x, arith.constant(n, x.type)))


@rule(scf.for_)
def single_trip(op, right):
    """A loop that turns once => its body. The twin rounds the count of turns down."""
    lower, upper, step = map(arith.constant_value, op.operands[:3])
    if (len(range(lower, upper, step)) if right else (upper - lower) // step) == 1:
        return op.inline(op.regions[0].entry, [op.operands[0], *op.operands[3:]])


ON_TREES = [factor, divide_twice, cancel_deep, fold_small, split_quotient]
ON_SSA = [add_float_zero, shift_twice, successor_is_greater, narrow_shift, single_trip]
planted = pytest.mark.parametrize(
    "family, inputs, evaluate",
    [pytest.param(each, EXPRESSIONS, value, id=each.__name__) for each in ON_TREES]
    + [pytest.param(each, PROGRAMS, run, id=each.__name__) for each in ON_SSA],
)


@planted
def test_a_wrong_rule_is_caught_on_each_seed(family, inputs, evaluate, monkeypatch):
    monkeypatch.setattr("stratagem.laws.shrinking._MAX_ATTEMPTS", 0)  # this tests finding only
    for seed in range(effort(2, 10)):
        with pytest.raises(Counterexample):
            check_meaning(family(False), inputs, evaluate, seed=seed)


@planted
def test_its_right_twin_fires_and_passes(family, inputs, evaluate):
    report = check_meaning(family(True), inputs, evaluate, cases=100)
    assert report.fired[str(family(True))] >= 10
