"""Traversals that go over a whole program once. Each is defined by its equation."""

from __future__ import annotations

from ..ir.core.handle import Handle
from ..ir.detect import is_cursor
from .basic import fail, failed_step, seq, try_, where
from .budget import Budget
from .children import all_, some
from .core import (
    Result,
    Steps,
    Strategy,
    StrategyLike,
    as_strategy,
    combinator,
    primitive,
    strategy,
)
from .first_match import as_first_match
from .places import at_each, stay
from .recursion import fix


@combinator
def all_topdown(s: StrategyLike, *, prune: StrategyLike = fail) -> Strategy:
    """`s >> all_(x)`: run `s` everywhere, parents first, and fail if it fails anywhere.

    It descends into what `s` makes, but not below a place where `prune` succeeds.
    """
    return fix(lambda x: _then_at_each(stay(s), _below(x, prune)))


@combinator
def all_bottomup(s: StrategyLike, *, prune: StrategyLike = fail) -> Strategy:
    """`all_(x) >> s`: run `s` everywhere, children first, and fail if it fails anywhere."""
    return fix(lambda x: _below(x, prune) >> stay(s))


@combinator
def try_all(s: StrategyLike, *, prune: StrategyLike = fail) -> Strategy:
    """`all_bottomup(try_(s))`: one pass, children first, that never fails."""
    general = all_bottomup(try_(s), prune=prune)
    if prune is not fail or (step := as_first_match(as_strategy(s))) is None:
        return general

    def apply(here: Handle, budget: Budget) -> Result | Steps:
        if is_cursor(here):
            from .tree import fused  # late, since work on MLIR does not need it

            if fused.can_run(step, here):
                return fused.try_all(step, here, budget)
            if not step.takes_place:
                return _without_repeats(attempt)._apply(here, budget)
        return general._apply(here, budget)

    attempt = stay(try_(s))
    return primitive(apply, general.guarantees, level=general._level)


def _without_repeats(s: Strategy) -> Strategy:
    """`all_(x) >> s` for one run, which does not enter a subtree again if it made no edit there.

    `s` must see only the node, and never fail. Small subtrees are not worth remembering.
    """
    unchanged: dict[int, object] = {}

    def steps(here: Handle, budget: Budget) -> Steps:
        if id(node := here.ir_subject) in unchanged:
            return here
        work = budget.work
        result = (yield s, (yield below, here).unwrap()).unwrap()
        if budget.work > work + 500 and result.ir_version.step is here.ir_version.step:
            unchanged[id(node)] = node
        return result

    whole = primitive(steps, s.guarantees)
    below = all_(whole)
    return whole


@combinator
def downup(
    s: StrategyLike, up: StrategyLike | None = None, *, prune: StrategyLike = fail
) -> Strategy:
    """`s >> all_(x) >> up`: run `s` on the way down, and `up`, or `s` again, on the way up."""
    return fix(lambda x: _then_at_each(stay(s), _below(x, prune), stay(s if up is None else up)))


@combinator
def alltd(s: StrategyLike) -> Strategy:
    """`s | all_(x)`: rewrite each topmost match. It never fails."""
    return fix(lambda x: stay(s) | all_(x))


@combinator
def sometd(s: StrategyLike) -> Strategy:
    """`s | some(x)`: rewrite each topmost match, and fail if there is none."""
    return fix(lambda x: stay(s) | some(x))


@combinator
def somebu(s: StrategyLike) -> Strategy:
    """`some(x) | s`: rewrite each lowest match, and fail if there is none."""
    return fix(lambda x: some(x) | stay(s))


def _below(x: Strategy, prune: StrategyLike) -> Strategy:
    return all_(x) if prune is fail else where(prune) | all_(x)


def _then_at_each(first: Strategy, *others: Strategy) -> Strategy:
    """`first >> ...`, but if `first` splices, the others run at each node that it puts there."""
    whole, rest = seq(first, *others), seq(*others)

    def steps(here: Handle) -> Steps:
        for done, part in enumerate((first, *others)):
            result = yield part, here
            if not result:
                return failed_step(result, done, 1 + len(others))
            if not done and (places := here.ir_spliced(result)) is not None:
                return (yield from at_each(rest, places, here, result))
            here = result
        return here

    return primitive(strategy(steps)._apply, whole.guarantees, None, whole._level, whole.expression)
