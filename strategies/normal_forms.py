"""Rewriting until nothing applies."""

from __future__ import annotations

from ..ir.handle import Handle, Key
from ..ir.tree.cursor import Cursor
from .basic import limited, progress
from .budget import Budget, Laps
from .core import Admitted, Result, Steps, Strategy, StrategyLike, as_strategy, combinator
from .fused import can_fuse, fused_innermost


@combinator
def normalize(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`repeat(topdown(progress(s)))`, step for step, without rescanning what has not changed."""
    return limited(sweeping(progress(s), post_order=False), max_steps)


@combinator
def innermost(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`repeat(bottomup(progress(s)))`, step for step, without rescanning what has not changed."""
    general, rules = sweeping(progress(s), post_order=True), as_strategy(s)._rules

    def apply(here: Handle, budget: Budget) -> Result | Steps:
        if rules is not None and isinstance(here, Cursor) and can_fuse(here):
            return fused_innermost(here, rules, budget, first_edit=False)
        return general._apply(here, budget)

    return limited(Strategy(apply, local=general._local, sure=True), max_steps)


def sweeping(step: Strategy, post_order: bool) -> Strategy:
    """Run `step`, which edits whenever it succeeds, wherever the IR says that it might."""
    admitted = Admitted(step)

    def apply(here: Handle, budget: Budget) -> Steps:
        def admits(key: Key) -> bool:
            budget.work += 1
            return admitted[key]

        sweep, laps = here._sweep(admits, post_order, step._local), Laps(budget)
        try:
            place = next(sweep)
            while True:
                if result := (yield step, place):
                    laps.add(result)
                place = sweep.send(result)
        except StopIteration as done:
            end: Handle = done.value
            return end

    return Strategy(apply, local=step._local, sure=True)
