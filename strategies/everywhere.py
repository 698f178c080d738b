"""Traversals that go over a whole program once. Each is defined by its equation."""

from __future__ import annotations

from .basic import fail, seq, try_, where
from .children import all_, some
from .core import Strategy, StrategyLike, combinator
from .places import stay
from .recursion import fix


@combinator
def all_topdown(s: StrategyLike, *, prune: StrategyLike = fail) -> Strategy:
    """`s >> all_(x)`: run `s` everywhere, parents first, and fail if it fails anywhere.

    It descends into what `s` makes, but not below a place where `prune` succeeds.
    """
    return fix(lambda x: stay(s) >> _below(x, prune))


@combinator
def all_bottomup(s: StrategyLike, *, prune: StrategyLike = fail) -> Strategy:
    """`all_(x) >> s`: run `s` everywhere, children first, and fail if it fails anywhere."""
    return fix(lambda x: _below(x, prune) >> stay(s))


@combinator
def try_all(s: StrategyLike, *, prune: StrategyLike = fail) -> Strategy:
    """`all_bottomup(try_(s))`: one pass, children first, that never fails."""
    return all_bottomup(try_(s), prune=prune)


@combinator
def downup(
    s: StrategyLike, up: StrategyLike | None = None, *, prune: StrategyLike = fail
) -> Strategy:
    """`s >> all_(x) >> up`: run `s` on the way down, and `up`, or `s` again, on the way up."""
    return fix(lambda x: seq(stay(s), _below(x, prune), stay(s if up is None else up)))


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
