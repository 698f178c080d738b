"""The alternatives that each stage of a search chooses from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import Any, TypeAlias

from attrs import frozen

from ...ir import Failure, Handle
from ...strategies.core import (
    Admitted,
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    all_local,
    as_strategy,
    combinator,
    strategy,
)


@frozen
class EachPlace:
    strategy: Strategy


Stage: TypeAlias = "StrategyLike | EachPlace | Iterable[Stage]"


def grid(
    family: Callable[..., StrategyLike], /, *values: Iterable[Any], **named: Iterable[Any]
) -> list[Strategy]:
    """Call `family` with each combination of the values. The last parameter varies fastest."""
    for name, each in [*enumerate(values), *named.items()]:
        if isinstance(each, str) or not isinstance(each, Iterable):
            raise TypeError(f"grid takes a list of values for parameter {name!r}, not {each!r}")
    return [
        as_strategy(family(*chosen[: len(values)], **dict(zip(named, chosen[len(values) :]))))
        for chosen in product(*values, *named.values())
    ]


def each_place(*strategies: Stage) -> list[EachPlace]:
    """One alternative for each place where one of the strategies succeeds."""
    return [s if isinstance(s, EachPlace) else EachPlace(s) for s in flatten(strategies)]


@combinator
def at_place(n: int, s: StrategyLike) -> Strategy:
    """Run `s` at the place with index `n` in a pre-order walk from here, then return here."""
    if not isinstance(n, int) or n < 0:
        raise ValueError(f"at_place takes a count from 0 and then a strategy, not {n!r} first")
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        for place in islice(here.walk(), n, None):
            result = yield inner, place
            return result and here.ir_revisit(here.ir_clamp(result))
        return Failure(f"there is no place {n}")

    return strategy(steps, Guarantees(local=all_local(inner)))


def flatten(stage: Stage) -> list[Strategy | EachPlace]:
    if isinstance(stage, Strategy | EachPlace):  # a group is iterable, but is one alternative
        return [stage]
    if isinstance(stage, set | frozenset):
        raise TypeError("give alternatives in a list, not a set: their order breaks ties")
    if isinstance(stage, Iterable) and not isinstance(stage, str):
        return [each for part in stage for each in flatten(part)]
    return [as_strategy(stage)]


def expand(stage: list[Strategy | EachPlace], here: Handle) -> Iterator[tuple[Strategy, bool]]:
    """Each strategy to try, and whether it is speculative, so that its failure is not reported."""
    for each in stage:
        if isinstance(each, Strategy):
            yield each, False
            continue
        admitted = Admitted(each.strategy)
        for n, place in enumerate(here.walk()):
            if admitted[place.ir_key]:
                yield at_place(n, each.strategy), True
