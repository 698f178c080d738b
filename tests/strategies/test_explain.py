"""Failures say which strategy failed, where and why, briefly, whatever the program's size."""

import pickle
import random
from textwrap import dedent

import pytest
from stratagem import strategies
from stratagem.ir import StrategyFailed, register_data
from stratagem.strategies import (
    Failure,
    all_bottomup,
    all_topdown,
    apply_until,
    at,
    bottomup,
    choice,
    fix,
    label,
    not_,
    one,
    rule,
    somebu,
    sometd,
    topdown,
)

from effort import effort
from languages import (
    PROGRAM,
    Add,
    Mul,
    Neg,
    Num,
    X,
    Y,
    add_numbers,
    add_zero,
    function,
    mul_two,
    neg_neg,
    plus_constants,
    rename,
    tower,
)


@rule(Mul)
def to_shift(e):
    if not isinstance(e.rhs, Num):
        return Failure("the factor is no number")
    if e.rhs.value.bit_count() != 1:
        return Failure(f"{e.rhs.value} is no power of two")
    return Add(e.lhs, e.lhs)


TREE = Add(Mul(X, Num(3)), Neg(Y))
ROOT = "root (Add(Mul(Var('x'), Num(3)), Neg(Var('y'))))"
REFUSAL = "to_shift failed at root.lhs (Mul(Var('x'), Num(3))): 3 is no power of two"

GOLDEN = {
    add_zero | neg_neg | add_numbers: """: no alternative applies
        |- add_zero failed: no match
        |- neg_neg failed: it is for Neg
        `- add_numbers failed: no match""",
    topdown(add_zero | to_shift): f""": it applies to none of 6 places
        `- {REFUSAL}""",
    bottomup(add_zero | neg_neg): f""": it applies to none of 6 places
        |- neg_neg failed at root.rhs (Neg(Var('y'))): no match
        `- add_zero failed at {ROOT}: no match""",
    label("a") >> at("b", add_zero): """: step 2 of 2
        `- at('b', add_zero) failed: there is no label 'b' (labels: 'a')""",
    label("a") >> topdown(to_shift) >> add_zero: f""": step 2 of 3
        `- topdown(to_shift) failed: it applies to none of 6 places
           `- {REFUSAL}""",
    apply_until(add_zero, neg_neg): """: it stopped short
        |- neg_neg failed: it is for Neg
        `- add_zero failed: no match""",
    apply_until(add_zero, neg_neg, max_steps=9): """: it stopped short
        |- neg_neg failed: it is for Neg
        `- add_zero failed: no match""",
    fix(lambda x: to_shift | one(x)): f"\n`- {REFUSAL}",
    somebu(add_zero | to_shift): f"\n`- {REFUSAL}",
}


@pytest.mark.parametrize("strategy", GOLDEN, ids=str)
def test_golden_explanations(strategy):
    expected = GOLDEN[strategy].replace("\n        ", "\n")
    assert strategy(TREE).explain() == f"{strategy} failed at {ROOT}{expected}"


def test_ops_are_named_with_their_place_in_the_file():
    assert sometd(plus_constants | mul_two >> mul_two)(function(PROGRAM)).explain() == dedent("""\
        sometd(plus_constants | mul_two >> mul_two) failed at 'builtin.module' of in.mlir
        `- mul_two >> mul_two failed at %twice = 'arith.muli' at in.mlir:6:10: step 2 of 2
           `- mul_two failed at %twice = 'arith.shli' at in.mlir:6:10: it is for 'arith.muli'""")


@pytest.mark.parametrize("search", [topdown, bottomup, sometd, somebu])
def test_b28_the_answer_names_the_rule_the_node_and_the_first_condition_that_failed(search):
    for factor, why in [(Y, "the factor is no number"), (Num(3), "3 is no power of two")]:
        failure = search(add_zero | to_shift)(Add(Neg(X), Mul(X, factor)))
        assert failure.reason == why
        assert "to_shift failed at root.rhs (Mul(Var('x'), " in repr(failure)
        with pytest.raises(StrategyFailed, match=f"to_shift failed at root.rhs .*: {why}"):
            failure.unwrap()


@pytest.mark.parametrize("search", [topdown, bottomup, sometd, somebu])
def test_a_search_that_met_no_node_of_the_right_kind_says_so_once(search):
    failure = search(to_shift)(Add(Neg(X), Neg(Y)))
    assert failure.reason == "it is for Mul" and len(failure.explain().splitlines()) == 2


@pytest.mark.parametrize(
    "strategy, depth",
    [
        (topdown(to_shift), effort(5000, 100_000)),
        (sometd(to_shift), effort(5000, 100_000)),
        (fix(lambda x: fix(lambda y: one(x)) | to_shift), 3000),
        (all_topdown(not_(rename("y", "z"))), 3000),
        (all_bottomup(not_(rename("y", "z"))), 3000),
    ],
    ids=str,
)
def test_a_miss_at_any_depth_takes_two_short_lines(strategy, depth):
    _, miss = strategy(tower(depth, Mul(X, Y))).explain().splitlines()
    assert len(miss) < 250 and miss.endswith(("no number", "what it negates succeeded"))


def test_recursion_through_a_function_is_cut_short_and_keeps_the_nearest_miss():
    def search(here):
        return to_shift | one(search)

    failure = one(search)(tower(3000, Mul(X, Y)))
    assert len(failure.explain().splitlines()) <= 30
    assert failure.reason == "the factor is no number" and failure.reason in failure.explain()


def test_long_choices_keep_their_nearest_miss():
    wide = choice(*[neg_neg] * 100, to_shift)
    lines = wide(Mul(X, Y)).explain().splitlines()
    assert lines[-2:] == ["|- to_shift failed: the factor is no number", "`- and 89 more"]
    lines = (
        choice(*[choice(*[rule(lambda e: None)] * 10)] * 10, wide)(Mul(X, Y)).explain().splitlines()
    )
    assert len(lines) == 30 and lines[-1].endswith("the factor is no number")


def test_of_many_misses_only_those_shown_are_worded():
    worded = []

    @rule(Num)
    def shy(e):
        return Failure(lambda: worded.append(e.value) or "too shy")

    failure = topdown(shy)(Neg([Num(n) for n in range(5000)]))
    assert worded == []
    assert len(failure.explain().splitlines()) == 4 and worded == [0, 1, 2]


def test_data_that_will_not_print_does_not_spoil_the_message():
    @register_data
    class Broken:
        def __repr__(self):
            raise ValueError

    failure = add_zero(Add(Num(10**5000), {"key": Broken()}))
    assert "(Add(Num(int(...)), {'key': Broken(...)})): no match" in failure.explain()


def test_a_pickled_failure_keeps_its_explanation():
    failure = topdown(to_shift)(TREE)
    assert pickle.loads(pickle.dumps(failure)).explain() == failure.explain()


def test_every_explanation_reaches_a_root_cause():
    rng = random.Random(0)
    unary = [one, not_, topdown, bottomup, sometd, somebu, all_topdown, all_bottomup]
    unary += [strategies.all_, strategies.downup, lambda s: fix(lambda x: s >> one(x))]
    leaves = [add_zero, to_shift, strategies.identity, rule(Add, Mul, name="keep")(lambda e: e)]

    def draw(depth):
        if depth == 0:
            return rng.choice(leaves)
        s, t = draw(depth - 1), draw(rng.randrange(depth))
        return rng.choice([s | t, s >> t, rng.choice(unary)(s), rng.choice(unary)(s)])

    roots = ("it is for", "no match", "no children", "3 is no power", "what it negates")
    results = [draw(rng.randint(1, 3))(TREE) for _ in range(1500)]
    failures = [result for result in results if not result]
    assert len(failures) > 500
    for failure in failures:
        text = failure.explain()
        assert failure.reason.startswith(roots) and failure.reason in text, text
        assert "strategy failed" not in text
