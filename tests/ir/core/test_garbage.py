"""The collector's settings are as they were after any call."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from stratagem.ir import ParseError, parse
from stratagem.strategies import identity, rule

from languages import X


@pytest.fixture(autouse=True)
def own_thresholds():
    before = gc.get_threshold()
    gc.set_threshold(600, 9, 8)
    chosen = gc.get_threshold()
    yield
    after = gc.get_threshold()
    gc.set_threshold(*before)
    assert (after, gc.isenabled()) == (chosen, True)


def test_after_a_nested_call_and_after_an_error():
    assert rule(lambda e: identity(e))(X)
    with pytest.raises(ZeroDivisionError):
        rule(lambda e: 1 / 0)(X)
    with pytest.raises(ParseError):
        parse("?")


def test_after_calls_that_overlap_in_threads():
    barrier = Barrier(4)

    @rule
    def meet(e):
        barrier.wait(timeout=30)
        return e

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(meet, [X] * 4))


def test_the_cycles_that_rules_leave_are_freed_during_a_run():
    class Cycle(list):
        pass

    @rule
    def litter(e):
        made = []
        for _ in range(100_000):
            cycle = Cycle()
            cycle.append(cycle)
            made = made or [weakref.ref(cycle)]
        return e if made[0]() is None else None

    assert litter(X)


def test_a_collector_that_is_turned_off_stays_off():
    gc.set_threshold(0)
    assert rule(lambda e: None if gc.get_threshold()[0] else e)(X)
    gc.set_threshold(600)
