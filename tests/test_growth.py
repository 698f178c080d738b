"""Work grows in proportion to the input. It is counted in lines run and bytes, never timed."""

import gc
from collections import Counter
from functools import cache, partial

import pytest
from stratagem.drivers import greedy
from stratagem.ir import Listener
from stratagem.strategies import choice, innermost

import with_stratagem as mlir
import with_stratagem_trees as trees
from work import bytes_allocated, lines_run
from workloads import Input

SMALL, LARGE = 250, 1_750


def engine(kind):
    return trees.ENGINE if Input(kind, 0).is_tree else mlir.ENGINE


@cache
def loaded(kind, size):
    return engine(kind).load(Input(kind, size).text(0))


def action(work, kind, size):
    if work == "parse":
        return partial(engine(kind).load, Input(kind, size).text(0))
    return partial(engine(kind).works[work], loaded(kind, size))


def peak_bytes(action):
    gc.collect()  # which empties the free lists, whose reuse tracemalloc cannot see
    return bytes_allocated(action)


def growth(cost, work, kind):
    """The cost of an op or a node of the large input, as a multiple of one of the small.

    Each size runs once beforehand, or the result would depend on which tests this process has run.
    A first run fills the caches of constants, and only a long one builds the rules' prefilters.
    """
    for size in SMALL, LARGE:
        action(work, kind, size)()
    small, large = (
        cost(action(work, kind, size)) / Input(kind, size).items(0) for size in (SMALL, LARGE)
    )
    return large / small


@pytest.mark.parametrize("kind", ["arith", "single", "chain"])
@pytest.mark.parametrize(
    "work", ["parse", "verify", "print", "greedy", "canonicalize", "cse", "normalize"]
)
def test_work_on_mlir_is_linear(work, kind):
    assert growth(lines_run, work, kind) < 1.5


@pytest.mark.parametrize("work", ["innermost", "normalize"])
def test_work_on_trees_is_linear(work):
    """But for the depth, since `normalize` tries the ancestors of each edit again."""
    assert growth(lines_run, work, "expr") < 2


@pytest.mark.parametrize(
    "work, kind", [("parse", "single"), ("greedy", "chain"), ("normalize", "expr")]
)
def test_memory_is_linear(work, kind):
    assert growth(peak_bytes, work, kind) < 1.5


class Attempts(Listener):
    def __init__(self):
        self.counts = Counter()

    def on_attempt(self, rule, place):
        self.counts[rule] += 1


@pytest.mark.parametrize(
    "kind, drive, rules, idle",
    [
        ("arith", greedy, mlir.RULES, mlir.IDLE),
        ("expr", lambda rules: innermost(choice(*rules)), trees.THREE, trees.IDLE),
    ],
    ids=["greedy", "innermost"],
)
def test_rules_that_cannot_match_cost_nothing_at_each_place(kind, drive, rules, idle):
    def attempts(strategy):
        strategy(loaded(kind, SMALL), listeners=[listener := Attempts()])
        return listener.counts

    def further_lines(strategy):
        """What the larger input adds, which leaves out the cost of indexing the rules."""
        strategy(loaded(kind, LARGE))  # see `growth`
        small, large = (lines_run(partial(strategy, loaded(kind, n))) for n in (SMALL, LARGE))
        return large - small

    few, many = drive(rules), drive(idle + rules)
    assert attempts(many) == attempts(few)
    assert set(attempts(few)) == {rule.name for rule in rules}
    assert further_lines(many) < 1.1 * further_lines(few)


def test_trying_a_rule_costs_the_same_at_any_size():
    def attempts(size):
        places = mlir.matches(loaded("arith", size), 20)
        return lambda: [mlir.add_zero(op).unwrap() for op in places]

    small, large = attempts(SMALL), attempts(LARGE)
    small(), large()  # see `growth`
    assert lines_run(large) < 1.1 * lines_run(small)
    assert peak_bytes(large) < 1.3 * peak_bytes(small)
