"""Combinators that decide where a strategy runs, and where it ends."""

from __future__ import annotations

from ..ir.core.handle import Handle
from .core import (
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    as_strategy,
    combinator,
    primitive,
    strategy,
)


@combinator
def stay(s: StrategyLike) -> Strategy:
    """Run `s`, and return to the place where it started."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        result = yield inner, here
        return result and here.ir_revisit(result)

    return strategy(steps, inner.guarantees)


@combinator
def label(name: str) -> Strategy:
    """Give this place a name, for `at`. It makes no edit."""
    _check(name)
    return primitive(lambda here, budget: here.with_label(name), Guarantees(infallible=True))


@combinator
def at(name: str, s: StrategyLike) -> Strategy:
    """Run `s` at the place last labelled `name`, wherever that is now, and return here.

    It fails if there is no such label, or its place is gone, or `s` replaces a node above here.
    """
    _check(name)
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        place = here.labelled(name)
        result = place and (yield inner, place)
        return result and here.ir_return(result)

    return strategy(steps)


def at_each(s: Strategy, places: list[Handle], start: Handle, latest: Handle) -> Steps:
    """Run `s` at each of the `places` that `start` was spliced into, and return to `start`."""
    for each in places:
        if place := each.ir_revisit_child(latest):
            result = yield s, place
            if not result:
                return result
            latest = result
    return start.ir_revisit(latest)


def _check(name: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"the name of a label is a string, not {name!r}")
