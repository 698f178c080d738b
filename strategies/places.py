"""Combinators that decide where a strategy runs, and where it leaves off."""

from __future__ import annotations

from ..ir.core.handle import Handle
from .budget import Budget
from .core import Steps, Strategy, StrategyLike, as_strategy, combinator


@combinator
def stay(s: StrategyLike) -> Strategy:
    """Run `s`, and return to the place where it started."""
    inner = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        result = yield inner, here
        return result and here.ir_revisit(result)

    return Strategy(apply, inner.heads, inner.guarantees.local, inner.guarantees.infallible)


@combinator
def label(name: str) -> Strategy:
    """Give this place a name, for `at`. It makes no edit."""
    _check(name)
    return Strategy(lambda here, budget: here.with_label(name), local=False, sure=True)


@combinator
def at(name: str, s: StrategyLike) -> Strategy:
    """Run `s` at the place last labelled `name`, wherever it has got to, and return here.

    It fails if there is no such label, or its place is gone, or `s` replaces a node above here.
    """
    _check(name)
    inner = as_strategy(s)

    def apply(here: Handle, budget: Budget) -> Steps:
        place = here.labelled(name)
        result = place and (yield inner, place)
        return result and here.ir_return(result)

    return Strategy(apply, local=False)


def _check(name: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"the name of a label is a string, not {name!r}")
