"""Searching among strategies, here and on executors."""

import io
import math
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import product
from multiprocessing import get_context

import pytest
from attrs import frozen
from stratagem.dialects import scf
from stratagem.drivers import at_place, each_place, grid, search
from stratagem.drivers.searching.transport import PortableHandle
from stratagem.ir import Cursor, Failure, StrategyFailed, equivalent, parse
from stratagem.strategies import apply_once, at, child, identity, label, repeat, rule, seq

from languages import text_length


class Touchy:
    def __eq__(self, other):
        raise AssertionError("compared")

    def __hash__(self):
        raise AssertionError("hashed")


@frozen(eq=False)
class Num(Touchy):
    value: object


@frozen(eq=False)
class Add(Touchy):
    lhs: object
    rhs: object


@rule(Num)
def plus(e, n):
    return Num(e.value + n)


@rule(Num)
def divide(e, by):
    return Failure(f"{by} does not divide {e.value}") if e.value % by else Num(e.value // by)


@rule(Num)
def put(e, value):
    return Num(value)


def value(e):
    return e.value


def statuses(found):
    return [each.status for each in found.candidates]


LOOP = """
func.func @fill(%A: memref<64xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c1 {
    memref.store %x, %A[%i] : memref<64xf32>
  }
  return
}"""


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_what_brute_force_does(seed):
    rng = random.Random(seed)
    pool = [*grid(plus, range(-3, 4)), *grid(divide, [2, 3, 5])]
    stages = [[*rng.sample(pool, 4), identity] for _ in range(3)]

    def cost(e):
        return abs(e.value - 7)

    results = [(steps, seq(*steps)(Num(30))) for steps in product(*stages)]
    steps, best = min((p for p in results if p[1]), key=lambda pair: cost(pair[1].root))
    for beam in None, 125:
        found = search(Num(30), stages, cost, beam=beam)
        assert found.strategy == seq(*steps) and found.cost == cost(best.root)
        assert equivalent(found.program, best.root)
        assert len(found.ranking) == len({r.root.value for _, r in results if r})


def test_each_prefix_is_applied_once_and_each_program_costed_once():
    applied, costed = [], []

    @rule(Num)
    def add(e, n):
        applied.append((e.value, n))
        return Num(e.value + n)

    search(Num(0), [grid(add, n=[1, 2])] * 2, lambda e: costed.append(e.value) or 0)
    assert applied == [(0, 1), (0, 2), (1, 1), (1, 2), (2, 1), (2, 2)]
    assert costed == [2, 3, 4]


def test_a_beam_can_miss_the_best():
    stages = [grid(plus, [1, 4]), [divide(7), identity]]
    assert search(Num(10), stages, value).cost == 2
    narrow = search(Num(10), stages, value, beam=1)
    assert narrow.cost == 11 and statuses(narrow) == ["kept", "pruned", "failed", "kept"]


def test_sameness_is_strict_unless_a_key_says_otherwise():
    stage = grid(put, [1, 1.0, True, 1])
    assert statuses(search(Num(0), [stage], value)) == [*["kept"] * 3, "duplicate"]
    assert statuses(search(Num(0), [stage], value, key=value)) == ["kept", *["duplicate"] * 3]


def test_programs_that_differ_only_in_a_label_or_the_place_both_go_on():
    def right(e):
        return e.rhs.value

    tree = Add(Num(4), Num(6))
    marks = [child(i, label("it")) for i in (0, 1, 1)]
    found = search(tree, [marks, at("it", divide(2))], right)
    assert found.cost == 3 and statuses(found)[:3] == ["kept", "kept", "duplicate"]
    moves = [apply_once(put(4)), apply_once(divide(3) >> put(6))]
    assert search(tree, [moves, divide(2)], right).cost == 3


def test_each_place_records_matches_and_errors_alone():
    tree = Add(Add(Num(4), Num(None)), Add(Num(5), Num(8)))
    found = search(tree, [each_place(divide(2))], lambda e: e.rhs.rhs.value)
    assert statuses(found) == ["kept", "raised", "kept"]
    assert found.strategy == at_place(6, divide(2))
    assert equivalent(found.strategy(tree).root, found.program)
    assert at_place(7, identity)(tree).reason == "there is no place 7"


def test_deep_trees():
    tree = Num(0)
    for _ in range(5000):
        tree = Add(Num(2), tree)
    found = search(tree, [[child(0, divide(2)), child(0, put(1))]], lambda e: 0)
    assert statuses(found) == ["kept", "duplicate"]


def test_mishaps_are_recorded_and_the_search_goes_on():
    def cost(e):
        return sys.exit(1) if e.value == "exit" else e.value

    costs = [math.nan, "text", "exit", Failure("too big"), 5]
    stage = [divide(2), divide(0), repeat(plus(1)), grid(put, costs)]
    found = search(Num(3), [stage], cost, max_steps=20)
    expected = "failed raised diverged failed raised raised failed kept"
    assert statuses(found) == expected.split() and found.cost == 5
    assert "in rule 'divide(0)'" in found.candidates[1].reason


def test_finding_nothing_says_why():
    found = search(Num(3), [divide(2), identity], value)
    assert not found
    with pytest.raises(StrategyFailed, match="2 does not divide 3"):
        _ = found.program


@pytest.mark.parametrize(
    "stages, options, message",
    [
        ([], {}, "at least one stage"),
        ([identity, []], {}, r"stages\[1\] has no"),
        (identity, {}, "a list of stages"),
        ([plus], {}, "until it is given its arguments"),
        ([{identity}], {}, "not a set"),
        ([identity], {"beam": 0}, "beam is a count"),
        ([identity], {"key": 3}, "key is a function"),
        ([identity], {"executor": 4}, "executor is a"),
    ],
)
def test_bad_arguments(stages, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        search(Num(0), stages, value, **options)


def test_progress_goes_to_a_callback_or_a_terminal(capsys, monkeypatch):
    heard, stages = [], [grid(plus, [1, 2])]
    search(Num(0), stages, value, progress=heard.append)
    assert [(p.activity, p.done, p.total) for p in heard] == list(
        product(["rewriting", "costing"], range(3), [2])
    )
    search(Num(0), stages, value)
    assert capsys.readouterr() == ("", "")
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    search(Num(0), stages, value)
    assert "stage 1 of 1: costing" in terminal.getvalue()


def test_a_tie_goes_to_the_first_though_it_ends_last():
    second_is_done = threading.Event()

    def cost(e):
        assert e.value == 2 or second_is_done.wait(10)
        return 0

    def hear(now):
        if now.activity == "costing" and now.done:
            second_is_done.set()

    with ThreadPoolExecutor(2) as pool:
        found = search(Num(0), [grid(put, [1, 2])], cost, executor=pool, progress=hear)
    assert [each.strategy for each in found.ranking] == [put(1), put(2)]


def test_labels_travel():
    sent = pickle.loads(
        pickle.dumps(PortableHandle(child(1, label("it"))(Cursor([Num(1), [Num(2)]]))))
    )
    assert sent.handle.labelled("it").path == "[1][0]"
    tiled = apply_once(scf.tile(32))(parse(LOOP))
    tiled = tiled.with_label("step", tiled.operands[2]).without_label("outer", "it is spent")
    op = pickle.loads(pickle.dumps(PortableHandle(tiled))).handle
    assert op.labelled_value("step") == op.operands[2]
    assert op.labelled("inner").parent == op and "it is spent" in op.labelled("outer").reason


def test_ssa_on_processes_is_as_it_is_here():
    module = parse(LOOP)
    tilings = each_place(grid(scf.tile, [4, 16, 16]))
    stages = [tilings, [at("inner", s) for s in grid(scf.unroll, [2, 4])]]
    here = search(module, stages, text_length)
    assert statuses(here) == ["kept", "kept", "duplicate", *["kept"] * 4]
    with ProcessPoolExecutor(2) as pool:
        there = search(module, stages, text_length, executor=pool)
    assert there.candidates == here.candidates
    assert equivalent(there.program, there.strategy(module).root)


SCRIPT = """
import os
from attrs import frozen
from stratagem.dialects import arith
from stratagem.drivers import each_place, grid, search
from stratagem.ir import parse
from stratagem.strategies import *

@frozen
class Num: value: int
@rule(Num)
def double(e): return Num(2 * e.value)
@rule(Num)
def plus(e, n): return Num(e.value + n)
@rule(Num)
def die(e): os._exit(1)
@strategy
def triple(here): return here.replace(Num(3 * here.node.value))
@combinator
def twice(s): return s >> s
@rule(arith.addi, commutative=True)
def first(op): return op.replace(op.operands[0])

def cost(e): return abs(e.value - 25)

def run(executor, timeout=None):
    stages = [[twice(double), triple >> label("it"), die], grid(at, ["it"], grid(plus, [1, 4]))]
    found = search(Num(7), stages, cost, executor=executor, timeout=timeout)
    print(found.strategy, found.program == Num(25), *(c.status for c in found.candidates))

def run_ssa(executor):
    module = parse("func.func @f(%x: i8) -> i8 {\\n%y = arith.addi %x, %x : i8\\nreturn %y : i8}")
    print(search(module, [each_place(first)], lambda m: len([*m.walk()]), executor=executor).cost)
"""
FOUND = (
    "triple >> label('it') >> at('it', plus(4)) True kept kept crashed failed failed kept kept\n"
)


def script(ending):
    """It is read from a pipe, so no worker can import it."""
    done = subprocess.run(
        [sys.executable, "-"], input=SCRIPT + ending, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
def test_a_pool_that_the_search_makes_is_replaced_when_a_worker_dies():
    assert (
        script("""
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
run(lambda: ProcessPoolExecutor(2, get_context("fork")))
""")
        == FOUND
    )


def risky(e):
    if e.value == 1:
        signal.raise_signal(signal.SIGSEGV)
    while e.value == 2:
        pass
    return 1 / (e.value - 3)


def forked_pool():
    """Since Python 3.14 the default is no fork, and such workers cannot import this module."""
    return ProcessPoolExecutor(2, get_context("fork"))


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor, forked_pool])
def test_with_a_timeout_a_candidate_that_crashes_or_hangs_loses_only_itself(executor):
    found = search(Num(0), [grid(plus, range(1, 6))], risky, executor=executor, timeout=1)
    assert statuses(found) == ["crashed", "timed out", "raised", "kept", "kept"]
    reasons = [each.reason for each in found.candidates[:2]]
    assert reasons == ["Segmentation fault", "it did not finish in 1 s"]
    assert (found.program.value, found.cost) == (5, 0.5)


def test_a_timeout_covers_rules_too_and_keeps_labels():
    assert script("run(None, timeout=float('inf'))") == FOUND


@pytest.mark.parametrize("timeout", [0, -1, math.nan, "1", True])
def test_a_timeout_is_a_positive_number(timeout):
    with pytest.raises(ValueError, match="timeout is a positive number of seconds"):
        search(Num(0), [identity], value, timeout=timeout)


def test_a_lent_pool_that_breaks_leaves_a_record():
    with ProcessPoolExecutor(1) as pool:
        pool.submit(os._exit, 1).exception()
        found = search(Num(0), [grid(plus, [1, 2])], value, executor=pool)
    assert statuses(found) == ["crashed"] * 2 and "BrokenProcessPool" in str(found)


def test_a_script_s_rules_reach_a_dask_cluster_and_one_may_kill_a_worker():
    pytest.importorskip("distributed")
    printed = script("""
import dask
from distributed import Client, LocalCluster
del __file__
dask.config.set({"distributed.scheduler.allowed-failures": 0})
with LocalCluster(
    n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
    scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
) as cluster, Client(cluster) as client:
    run(client.get_executor())
    run_ssa(client.get_executor())
    run(client.get_executor(), timeout=60)
""")
    assert printed == FOUND + "3\n" + FOUND
