"""Finding where a strategy applies: at the first place, at the n-th, or at all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, overload

from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from ..ir.tree.cursor import Cursor
from .basic import where
from .budget import Budget
from .core import (
    Admitted,
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    all_local,
    as_strategy,
    combinator,
    primitive,
)
from .misses import Misses
from .places import stay

H = TypeVar("H", bound=Handle)
T = TypeVar("T")


@combinator
def apply_once(s: StrategyLike) -> Strategy:
    """Run `s` at the first place where it succeeds, parents first, and stay at what it made.

    So the next step runs there, and `repeat(apply_once(s))` never leaves its first match.
    """
    return _search(as_strategy(s), 0, post_order=False)


@combinator
def topdown(s: StrategyLike, *, backwards: bool = False) -> Strategy:
    """`s | one(topdown(s))`: rewrite the first place where `s` succeeds, parents first.

    With `backwards`, children are tried from the last to the first.
    """
    return stay(_search(as_strategy(s), 0, post_order=False, backwards=backwards))


@combinator
def bottomup(s: StrategyLike, *, backwards: bool = False) -> Strategy:
    """`one(bottomup(s)) | s`: rewrite the first place where `s` succeeds, children first.

    With `backwards`, children are tried from the last to the first.
    """
    return stay(_search(as_strategy(s), 0, post_order=True, backwards=backwards))


@combinator
def nth(n: int, s: StrategyLike) -> Strategy:
    """Like `apply_once(s)`, but skip the first `n` places where `s` succeeds."""
    if not isinstance(n, int) or n < 0:
        raise ValueError(f"nth takes a count from 0 and then a strategy, not {n!r} first")
    return _search(as_strategy(s), n, post_order=False)


def _search(inner: Strategy, skip: int, post_order: bool, backwards: bool = False) -> Strategy:
    admitted = Admitted(inner)

    def steps(here: Handle, budget: Budget) -> Steps:
        misses, found = Misses(), 0
        # A reversed post-order walk is a pre-order walk from right to left, and vice versa.
        places = here.walk(post_order=post_order != backwards)
        for place in reversed(list(places)) if backwards else places:
            if not admitted[place.ir_key]:
                budget.work += 1
                misses.count += 1
            elif not (result := (yield inner, place)):
                misses.add(result)
            elif (found := found + 1) > skip:
                return here.ir_clamp(result)
        if found:
            return Failure(f"it applies at only {found} place{'s' * (found > 1)}")
        if not misses.nearest:
            misses.nearest.append(inner.mismatch(here))
        return misses.failure("place", "places")

    return primitive(steps, Guarantees(local=all_local(inner)))


@overload
def matches(s: StrategyLike, subject: H) -> Iterator[H]: ...
@overload
def matches(s: StrategyLike, subject: Any) -> Iterator[Cursor]: ...
def matches(s: StrategyLike, subject: Any) -> Iterator[Any]:
    """The places at or below `subject` where `s` would succeed, parents first. Nothing changes."""
    test = where(s)
    admitted = Admitted(test)
    return (place for place in as_handle(subject).walk() if admitted[place.ir_key] and test(place))


def count(s: StrategyLike, subject: Any) -> int:
    """The number of places where `s` would succeed."""
    return sum(1 for _ in matches(s, subject))


def collect(query: Callable[[Any], T | Failure | None], subject: Any) -> list[T]:
    """What `query` returns at each place, parents first, leaving out None and failures.

    A function is called like a rule's, with the node or the `Op`. For a strategy, the list holds
    its results, each in a version of its own.
    """
    places = (place for place in as_handle(subject).walk() if place.ir_key is not None)
    given: Iterator[Any] = places if isinstance(query, Strategy) else (p.ir_subject for p in places)
    return [
        found for found in map(query, given) if found is not None and type(found) is not Failure
    ]


def as_handle(subject: Any) -> Handle:
    """A handle as it is, or one at the root of a bare tree. A `Failure` raises."""
    if isinstance(subject, Failure):
        subject.unwrap()
    return subject if isinstance(subject, Handle) else Cursor(subject)
