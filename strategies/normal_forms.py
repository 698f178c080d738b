"""Rewriting until nothing applies."""

from __future__ import annotations

from ..ir.core.failure import Failure
from ..ir.core.handle import Handle, Key
from ..ir.tree.cursor import Cursor
from .basic import limited, progress, try_
from .budget import Budget, CycleDetector
from .core import Admitted, Result, Steps, Strategy, StrategyLike, as_strategy, combinator
from .places import stay
from .rules import Rule, RuleIndex
from .tree.fused import can_fuse, normal_form


@combinator
def normalize(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`repeat(topdown(progress(s)))`, step for step, without rescanning what has not changed."""
    return limited(sweeping(progress(s), post_order=False), max_steps)


@combinator
def innermost(s: StrategyLike, *, max_steps: int | None = None) -> Strategy:
    """`repeat(bottomup(progress(s)))`, step for step, without rescanning what has not changed."""
    return limited(sweeping(progress(s), post_order=True), max_steps)


def sweeping(step: Strategy, post_order: bool) -> Strategy:
    """Run `step`, which edits whenever it succeeds, wherever the IR says that it might.

    If it lists `_rules`, it must be the first of them that makes an edit.
    """
    admitted, rules = Admitted(step), _plain_rules(step)
    index, first_edit = RuleIndex(rules or ()), step.plain_rules is not None
    direct = step if first_edit else _first_success(index)

    def apply(here: Handle, budget: Budget) -> Result | Steps:
        if rules is None:
            return general(step, here, budget)
        if isinstance(here, Cursor) and can_fuse(here):
            return normal_form(here, index, budget, post_order, first_edit)
        return general(direct, here, budget)

    def general(step: Strategy, here: Handle, budget: Budget) -> Steps:
        def admits(key: Key) -> bool:
            budget.work += 1
            return admitted[key]

        sweep, cycles = (
            here.ir_sweep(admits, post_order, step.guarantees.local),
            CycleDetector(budget),
        )
        try:
            place = next(sweep)
            while True:
                if result := (yield step, place):
                    cycles.add(result)
                place = sweep.send(result)
        except StopIteration as done:
            end: Handle = done.value
            return end

    return Strategy(apply, local=step.guarantees.local, sure=True)


def _first_success(index: RuleIndex) -> Strategy:
    """`progress(choice(*rules))`, for a caller that never asks why it failed."""

    def apply(here: Handle, budget: Budget) -> Result:
        for rule in index[here.ir_key]:
            result: Result | None = rule.attempt(here, budget)
            if result:
                return miss if result.ir_version.step is here.ir_version.step else result
        return miss

    made = Strategy(apply)
    miss = Failure("no rule makes an edit", made)
    return made


def _plain_rules(s: Strategy) -> tuple[Rule, ...] | None:
    """The rules that `s` is a choice among, but for whether it fails when it makes no edit."""
    while (made := s.expression).function in (progress, try_, stay) and made.args:
        s = as_strategy(made.args[0])
    return s.plain_rules
