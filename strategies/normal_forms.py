"""Rewriting until nothing applies."""

from __future__ import annotations

from ..ir.core.failure import Failure
from ..ir.core.handle import Handle, Key
from ..ir.detect import is_cursor
from .basic import limited, progress
from .budget import Budget, CycleDetector
from .core import (
    Admitted,
    Guarantees,
    Result,
    Steps,
    Strategy,
    StrategyLike,
    as_strategy,
    combinator,
    primitive,
)
from .first_match import FirstMatch, as_first_match
from .places import at_each


@combinator
def normalize(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`repeat(topdown(progress(s)))`, step for step, without rescanning what has not changed."""
    return limited(normal_form(_editing(as_strategy(s)), post_order=False), max_steps)


@combinator
def innermost(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`repeat(bottomup(progress(s)))`, step for step, without rescanning what has not changed."""
    return limited(normal_form(_editing(as_strategy(s)), post_order=True), max_steps)


def normal_form(step: Strategy, post_order: bool) -> Strategy:
    """Run `step` at each place that the IR's sweep yields. It must fail unless it makes an edit."""
    admitted, local = Admitted(step), step.guarantees.local

    def apply(here: Handle, budget: Budget) -> Result | Steps:
        outcome = at_one_place(here, budget)
        return with_the_rest(here, outcome) if is_cursor(here) and here.ir_frame else outcome

    def with_the_rest(here: Handle, outcome: Result | Steps) -> Steps:
        """If the start is spliced, the sweep follows only one of the nodes that it becomes."""
        result = outcome if isinstance(outcome, Handle | Failure) else (yield from outcome)
        if result and (places := here.ir_spliced(result)):
            return (yield from at_each(whole, places, here, result))
        return result

    def at_one_place(here: Handle, budget: Budget) -> Result | Steps:
        if is_cursor(here) and isinstance(step, FirstMatch):
            from .tree import fused  # late, since work on MLIR does not need it

            if fused.can_run(step, here):
                return fused.normal_form(step, here, budget, post_order)
        return steps(here, budget)

    def steps(here: Handle, budget: Budget) -> Steps:
        def admits(key: Key) -> bool:
            budget.work += 1
            return admitted[key]

        sweep, cycles = here.ir_sweep(admits, post_order, local), CycleDetector(budget)
        try:
            place = next(sweep)
            while True:
                if result := (yield step, place):
                    cycles.add(result)
                place = sweep.send(result)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]

    whole = primitive(apply, Guarantees(local=local, infallible=True))
    return whole


def _editing(s: Strategy) -> Strategy:
    """`progress(s)`, as a `FirstMatch` if `s` is a choice of rules, wrapped or not."""
    return as_first_match(s) or progress(s)
