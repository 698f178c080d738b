"""Running a strategy one level down. Each of these returns to the place where it started."""

from __future__ import annotations

from itertools import islice

from ..ir.core.failure import NO_MATCH, WRONG_HEAD, Failure
from ..ir.core.handle import Handle
from .core import (
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    all_local,
    as_strategy,
    combinator,
    strategy,
)
from .heads import as_heads
from .misses import Misses


@combinator
def one(s: StrategyLike) -> Strategy:
    """Run `s` on the first child where it succeeds. It fails on a leaf."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        misses = Misses()
        for place in here.children():
            if result := (yield inner, place):
                return here.ir_revisit(result)
            misses.add(result)
        return misses.failure("child", "children")

    return strategy(steps, Guarantees(local=all_local(inner)))


@combinator
def some(s: StrategyLike) -> Strategy:
    """Run `s` on each child where it succeeds. It fails if there is none."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        misses, latest = Misses(), None
        for child in here.children():
            if place := child if latest is None else child.ir_revisit_child(latest):
                if result := (yield inner, place):
                    latest = result
                else:
                    misses.add(result)
        return here.ir_revisit(latest) if latest else misses.failure("child", "children")

    return strategy(steps, Guarantees(local=all_local(inner)))


@combinator
def all_(s: StrategyLike) -> Strategy:
    """Run `s` on each child, and fail if it fails on any. It succeeds on a leaf."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        latest = None
        for child in here.children():
            if place := child if latest is None else child.ir_revisit_child(latest):
                result = yield inner, place
                if not result:
                    return result
                latest = result
        return here.ir_revisit(latest) if latest else here

    return strategy(steps, Guarantees(None, all_local(inner), inner.guarantees.infallible))


@combinator
def child(index: int, s: StrategyLike) -> Strategy:
    """Run `s` on one child. The index counts from 0, or backwards from -1."""
    if not isinstance(index, int):
        raise TypeError("child takes an index and then a strategy, as in child(0, s)")
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        places = list(here.children() if index < 0 else islice(here.children(), index + 1))
        if not -len(places) <= index < len(places):
            return Failure(f"there is no child {index}, of {len(places)}", nearness=WRONG_HEAD)
        result = yield inner, places[index]
        return result and here.ir_revisit(result)

    return strategy(steps, Guarantees(local=all_local(inner)))


@combinator
def congruence(head: type | str, *strategies: StrategyLike) -> Strategy:
    """On a node of this class or an op of this name, run one strategy on each child, in order."""
    parts = tuple(map(as_strategy, strategies))

    def steps(here: Handle) -> Steps:
        if not made.admits(here.ir_key):
            return Failure(made._wrong_head_reason, nearness=WRONG_HEAD)
        children, latest = list(here.children()), here
        if len(children) != len(parts):
            return Failure(
                f"there are {len(children)} children, not {len(parts)}", nearness=NO_MATCH
            )
        for part, original in zip(parts, children):
            result = yield part, original.ir_revisit(latest)
            if not result:
                return result
            latest = result
        return here.ir_revisit(latest)

    made = strategy(steps, Guarantees(as_heads([head]), all_local(*parts)))
    return made
