import math
import sys

import pytest
from hypothesis import strategies as st
from stratagem.dialects import arith
from stratagem.ir import Draft
from stratagem.laws import (
    Counterexample,
    Undefined,
    Vacuous,
    check_confluent,
    check_ends,
    check_idempotent,
    check_meaning,
    check_valid,
    programs,
)
from stratagem.laws.oracles import same_value
from stratagem.strategies import normalize, rule

from languages import (
    Add,
    Mul,
    Neg,
    Num,
    X,
    add_numbers,
    add_zero,
    neg_neg,
    plus_constants,
    plus_zero,
    rename,
)

from .evaluators import EXPRESSIONS, PROGRAMS, Div, Sub, run, value

SUMS = programs(["arith.addi", "arith.subi"], ["i8"])


@rule(Add, Sub)
def swap(e):
    return type(e)(e.rhs, e.lhs)


def test_a_failure_shows_the_shrunk_input_the_output_and_the_seed():
    with pytest.raises(Counterexample) as caught:
        check_meaning(swap, EXPRESSIONS, value, seed=7)
    assert caught.value.input in [
        Sub(*pair) for leaf in (X, Num(1)) for pair in ((Num(0), leaf), (leaf, Num(0)))
    ]
    assert "it is false that swap keeps meaning (seed=7)\n  input: Sub(" in str(caught.value)
    assert "\n  output: Sub(" in str(caught.value)


def test_a_seed_gives_one_report_and_leaves_the_tracer_alone():
    tracer = sys.gettrace()
    a, b, c = (check_meaning(add_zero, EXPRESSIONS, value, cases=200, seed=n) for n in (1, 1, 2))
    assert a == b and a.fired != c.fired and a.fired["add_zero"] > 50
    assert sys.gettrace() is tracer


def test_one_rule_that_never_fires_fails_the_check():
    with pytest.raises(Vacuous, match="plus_zero never fired"):
        check_meaning([add_zero, plus_zero], EXPRESSIONS, value, cases=20)


def test_an_undefined_input_allows_anything_but_shows_nothing():
    def nothing(e):
        raise Undefined

    with pytest.raises(Vacuous, match="were undefined"):
        check_meaning(swap, EXPRESSIONS, nothing, cases=20)
    self_quotient = rule(Div)(lambda e: Num(1) if e.lhs == e.rhs else None)
    assert check_meaning(self_quotient, EXPRESSIONS, value, cases=200).set_aside > 0


def test_an_undefined_output_is_wrong():
    with pytest.raises(Counterexample, match="value after: Undefined"):
        check_meaning(rule(Num)(lambda e: Div(Mul(e, e), e)), EXPRESSIONS, value)


def test_a_rule_that_raises_is_a_counterexample():
    fold = rule(Num)(lambda e: Num(e.value * e.value // e.value))
    with pytest.raises(Counterexample, match="ZeroDivisionError") as caught:
        check_meaning(fold, EXPRESSIONS, value)
    assert caught.value.input == Num(0)


def test_floats_are_compared_by_bits_with_nans_equal():
    assert same_value([math.nan, 1.5], (-math.nan, 1.5))
    assert not same_value([0.0], [-0.0]) and not same_value(0, -0.0)
    with pytest.raises(Counterexample, match=r"-0\.0"):
        check_meaning(add_zero, [Add(X, Num(0))], value, variables=float)


def test_any_hypothesis_strategy_gives_inputs():
    inputs = st.builds(Add, st.just(X), st.builds(Num, st.integers(0, 1)))
    assert check_meaning(add_zero, inputs, value, cases=50).fired["add_zero"] > 0


COMMON = {"fold_constants", "constant_to_right", "right_zero", "right_one", "times_zero", "cancel"}
BUILT_IN = [each for each in arith.simplify if each.name in COMMON]


def test_the_built_in_rules_keep_meaning_and_validity():
    assert min(check_meaning(BUILT_IN, PROGRAMS, run, cases=100).fired.values()) > 5
    assert min(check_valid(BUILT_IN, programs(), cases=60).fired.values()) > 5


def test_invalid_outputs():
    @rule(arith.subi)
    def mixed(op):
        return op.replace(Draft("arith.addi", [op.lhs, arith.constant(1, "i64")], [op.type]))

    with pytest.raises(Counterexample, match=r"problem: .*arith\.addi"):
        check_valid(mixed, SUMS)
    with pytest.raises(Counterexample, match="is False"):
        check_valid(rename("x", "w"), EXPRESSIONS, lambda e: "'w'" not in repr(e))
    with pytest.raises(TypeError, match="needs valid="):
        check_valid(add_zero, EXPRESSIONS)


def test_idempotence():
    assert check_idempotent(normalize(add_zero | neg_neg), EXPRESSIONS, cases=100).cases >= 100
    with pytest.raises(Counterexample) as caught:
        check_idempotent(neg_neg, EXPRESSIONS)
    assert caught.value.input == Neg(Neg(Neg(Neg(Num(0)))))


def test_ending():
    assert check_ends(BUILT_IN, PROGRAMS, cases=60).set_aside == 0
    with pytest.raises(Counterexample, match="still firing after 300 steps: swap"):
        check_ends([add_zero, swap], EXPRESSIONS)
    with pytest.raises(Counterexample):
        check_ends(rule(Neg)(lambda e: Add(e, e)), EXPRESSIONS, max_steps=40)


def test_confluence_on_trees():
    assert check_confluent([add_zero, add_numbers, neg_neg], EXPRESSIONS, cases=200).set_aside == 0
    push = rule(Neg)(lambda e: Num(-e.operand.value) if isinstance(e.operand, Num) else None)
    lift = rule(Mul)(lambda e: Neg(Mul(e.lhs.operand, e.rhs)) if isinstance(e.lhs, Neg) else None)
    with pytest.raises(Counterexample) as caught:
        check_confluent([push, lift], EXPRESSIONS)
    assert caught.value.input == Mul(Neg(Num(0)), Num(0))


def test_confluence_on_ssa_ignores_dead_and_repeated_pure_ops():
    @rule(arith.addi)
    def double(op):
        if op.lhs == op.rhs:
            return op.replace(arith.shli(op.lhs, arith.constant(1, op.type)))

    assert check_confluent([plus_zero, plus_constants], SUMS, cases=200).set_aside == 0
    with pytest.raises(Counterexample, match=r"arith\.shli"):
        check_confluent([plus_constants, double], SUMS)


def test_every_item_of_a_list_is_tried():
    wrong_once = rule(Num)(lambda e: Num(e.value + (e.value == 150)))
    with pytest.raises(Counterexample, match="150"):
        check_meaning(wrong_once, [Num(n) for n in range(200)], lambda e: e.value, cases=5)
