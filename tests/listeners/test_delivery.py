"""Which events reach a listener, and when."""

import gc
import io
import weakref

import pytest
from stratagem.drivers import greedy, one_shot
from stratagem.ir import to_text
from stratagem.listeners import Listener, Trace
from stratagem.strategies import fail, identity, normalize, observe, rule, topdown, try_, where

from languages import (
    PROGRAM,
    Add,
    Neg,
    Num,
    Var,
    X,
    Y,
    add_zero,
    function,
    mul_two,
    plus_zero,
    rename,
)

xy, yz = rename("x", "y"), rename("y", "z")


def heard(strategy, subject):
    strategy(subject, listeners=[trace := Trace()])
    return [event.rule for event in trace.events]


def test_a_tree_event_holds_both_programs():
    topdown(add_zero)(Neg(Add(X, Num(0))), listeners=[trace := Trace()])
    (event,) = trace.events
    assert (event.kind, event.before.root, event.after.root) == (
        "replace",
        Neg(Add(X, Num(0))),
        Neg(X),
    )
    assert str(event) == "add_zero: replace root.operand (Add(Var('x'), Num(0))) with Var('x')"


def test_replacing_an_op_sends_each_kind_in_order():
    module = function(PROGRAM)
    result = topdown(mul_two)(module, listeners=[trace := Trace()])
    assert [(e.kind, (e.after if e.kind == "insert" else e.before).name) for e in trace.events] == [
        ("insert", "arith.constant"),
        ("insert", "arith.shli"),
        ("modify", "arith.addi"),
        ("replace", "arith.muli"),
        ("erase", "arith.muli"),
    ]
    assert {to_text(event.before.root) for event in trace.events} == {to_text(module)}
    assert {to_text(event.after.root) for event in trace.events} == {to_text(result)}


@pytest.mark.parametrize(
    "strategy, expected",
    [
        (xy >> fail, []),
        ((xy >> fail) | identity, []),
        (where(xy), []),
        (try_(xy >> yz >> fail) >> xy, ["rename('x', 'y')"]),
        (normalize(xy | yz) >> fail, []),
        (try_(greedy(xy) >> fail), []),
    ],
    ids=str,
)
def test_a_dropped_branch_is_never_heard(strategy, expected):
    assert heard(strategy, X) == expected


def test_several_listeners_each_hear_once():
    first, second = Trace(), Trace()
    observe(greedy(xy, listeners=[first]), first)(Add(X, X), listeners=[first, second])
    assert (len(first.events), len(second.events)) == (2, 2)


@pytest.mark.parametrize("driver", [greedy, one_shot])
def test_a_listener_on_a_part_hears_only_that_part_and_only_if_it_is_kept(driver):
    trace = Trace()
    part = driver(yz, listeners=[trace])
    assert try_(xy >> part >> fail)(X)
    assert trace.events == []
    assert (xy >> part >> rename("z", "x"))(X)
    assert [event.rule for event in trace.events] == ["rename('y', 'z')"]


@pytest.mark.parametrize("keep", [True, False])
def test_a_call_inside_a_rule_waits_for_the_outermost(keep):
    inner = Trace()

    @rule("func.func")
    def outer(op):
        result = topdown(plus_zero)(op, listeners=[inner])
        assert inner.events == []
        return result if keep else None

    rules = heard(try_(topdown(outer)), function(PROGRAM))
    assert rules == [event.rule for event in inner.events] == ["plus_zero"] * 3 * keep


@pytest.mark.parametrize("subject, step", [(Add(X, X), xy), (function(PROGRAM), plus_zero)])
def test_a_top_level_driver_is_heard_as_it_goes(subject, step):
    trace, heard_so_far = Trace(), []

    @rule(*step.heads)
    def spy(e):
        heard_so_far.append(len(trace.events))
        return step.function(e)

    greedy(spy)(subject, listeners=[trace])
    assert heard_so_far[0] == 0 < heard_so_far[1]


def test_when_a_rule_raises_the_edits_up_to_there_are_heard():
    trace = Trace()
    with pytest.raises(ZeroDivisionError):
        (try_(xy >> fail) >> xy >> rule(lambda e: 1 / 0))(X, listeners=[trace])
    assert [event.after.node for event in trace.events] == [Y]


def test_a_listeners_exception_propagates():
    class Grumpy(Listener):
        def on_replace(self, event):
            raise LookupError

    with pytest.raises(LookupError):
        try_(greedy(xy))(X, listeners=[Grumpy()])


def test_a_listener_can_run_strategies_of_its_own():
    inner = Trace()

    class Curious(Listener):
        def on_replace(self, event):
            yz(event.after, listeners=[inner])

    outer = Trace()
    assert greedy(xy)(X, listeners=[Curious(), outer]).root == Y
    assert (len(inner.events), len(outer.events)) == (1, 1)


def test_attempts_and_failures_are_live():
    log = []

    class Watcher(Listener):
        def on_attempt(self, rule, place):
            log.append((rule, place.node))

        def on_failure(self, rule, failure):
            log.append(failure.reason)

    assert not (xy >> xy)(X, listeners=[Watcher()])
    assert log == [("rename('x', 'y')", X), ("rename('x', 'y')", Y), "no match"]


def test_a_trace_can_write_without_keeping_versions():
    made = []

    @rule(Num)
    def count_down(e):
        made.append(weakref.ref(new := Num(e.value - 1)))
        return new if e.value else None

    file = io.StringIO()
    result = normalize(count_down)(Num(50), listeners=[Trace(file, keep=False)])
    gc.collect()
    assert [ref() for ref in made if ref()] == [result.root]
    assert file.getvalue().count(" count_down on Num") == 50


def test_a_listener_must_be_one():
    with pytest.raises(TypeError, match="instance of Listener"):
        identity(Var("v"), listeners=[Trace])
