"""Following places through edits, and what a dropped branch leaves behind."""

import os
import subprocess
import sys

import pytest
from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Cursor, to_text
from stratagem.listeners import Trace
from stratagem.strategies import (
    Failure,
    apply_once,
    at,
    fail,
    identity,
    innermost,
    label,
    normalize,
    rule,
    stay,
    strategy,
    topdown,
)

from languages import (
    PROGRAM,
    Add,
    Mul,
    Neg,
    Num,
    Var,
    X,
    Y,
    add_numbers,
    add_zero,
    find,
    function,
    mul_two,
    plus_zero,
    rename,
)
from paths import ROOT

xy, yz = rename("x", "y"), rename("y", "z")


def test_a_tree_place_survives_edits_at_below_and_beside_it():
    root = Cursor(Add(Neg(X), X))
    left, right = root.children()
    later = normalize(xy)(root)
    assert (left.track(later).node, right.track(later).node) == (Neg(Y), Y)


def test_a_tree_place_is_lost_to_an_edit_above_it():
    root = Cursor(Add(X, Num(0)))
    left, _ = root.children()
    assert "rule 'add_zero'" in left.track(add_zero(root)).reason
    assert "does not descend" in left.track(Cursor(root.node)).reason


def test_a_handle_that_nobody_reads_never_gets_in_the_way():
    module = function(PROGRAM)
    held = module.with_label("sum", find(module, "sum")).with_label("twice", find(module, "twice"))
    result = greedy([plus_zero, mul_two])(held)
    assert result.labelled("twice").name == "arith.shli"
    assert "rule 'plus_zero'" in result.labelled("sum").reason
    assert find(module, "sum").result.track(result).name == "a"


def test_the_latest_label_wins_and_a_dropped_one_is_unknown():
    mark = stay(apply_once(xy >> label("it")))
    assert (mark >> mark >> at("it", yz))(Add(X, X)).root == Add(Y, Var("z"))
    dropped = ((mark >> fail) | identity) >> at("it", identity)
    assert dropped(X).reason == "there is no label 'it' (labels: none)"


def test_a_strategy_chooses_its_next_step_from_the_last_handle():
    @strategy
    def by_parent(here):
        return yz if isinstance(here.parent.node, Neg) else identity

    assert (apply_once(xy) >> by_parent)(Neg(X)).root == Neg(Var("z"))
    assert (apply_once(xy) >> by_parent)(Add(X, X)).root == Add(Y, X)


@pytest.mark.parametrize("driver", [greedy, normalize])
def test_a_rule_that_builds_and_then_fails_leaves_no_trace(driver):
    @rule(arith.addi, arith.muli)
    def second_thoughts(op):
        built = op.insert(arith.constant(7, op.type))
        assert greedy(plus_zero)(built.root)
        return Failure("no, after all")

    module, with_it, without = function(PROGRAM), Trace(), Trace()
    result = driver(second_thoughts | mul_two)(module, listeners=[with_it])
    assert to_text(result) == to_text(driver(mul_two)(module, listeners=[without]))
    assert list(map(str, with_it.events)) == list(map(str, without.events))
    assert find(module, "sum").track(result) == find(result, "sum")


@pytest.mark.parametrize("loop", [normalize, innermost, greedy])
def test_new_redexes_are_reduced_without_rescanning_the_rest(loop):
    tried = []

    @rule(Mul)
    def unfold(e):
        tried.append(e)
        match e:
            case Mul(x, Num(n)):
                return Add(x, Mul(x, Num(n - 1))) if n else Num(0)

    bystanders = [Mul(Var(str(n)), Y) for n in range(50)]
    result = loop(unfold | add_numbers)(Neg([*bystanders, Mul(Num(2), Num(100))]))
    assert result.root.operand[-1] == Num(200)
    assert len(tried) == 50 + 101
    assert not topdown(unfold)(result)


def test_hash_seeds_make_no_difference():
    script = """if True:
        import workloads
        from languages import *
        from stratagem.drivers import *
        from stratagem.listeners import Trace
        from stratagem.strategies import *
        module, trace = parse(workloads.arith(400)), Trace()
        rules = plus_zero | plus_constants | mul_two
        for loop in greedy, normalize, one_shot:
            print(loop(rules)(module, listeners=[trace]), *trace.events, sep="\\n")
        print(rule("a.b", "c.d", "e.f", Add, Neg)(lambda op: None)(module).explain())
        print(topdown(rules >> fail)(module).explain())
        try:
            normalize(rename("x", "y") | rename("y", "z") | rename("z", "x"))(X)
        except Diverged as error:
            print(error)"""
    path = os.pathsep.join(str(ROOT / p) for p in ("tests/support", "benchmarks"))
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": path},
        )
        for seed in "123"
    }
    assert len(outputs) == 1
    assert b"has not converged" in outputs.pop()
