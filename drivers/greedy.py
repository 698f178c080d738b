"""The driver that runs to a fixed point."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.events import Listener
from ..ir.handle import Handle
from ..ir.ssa.op import Op
from ..ir.tree.cursor import Cursor
from ..strategies.basic import limited, observe
from ..strategies.budget import Budget
from ..strategies.core import Result, Steps, Strategy, combinator
from ..strategies.fused import can_fuse, fused_innermost
from ..strategies.normal_forms import sweeping
from ..strategies.rules import RuleIndex
from . import folding
from .choosing import Rules, first_edit, flatten
from .draining import Policy, drain


@combinator
def greedy(
    rules: Rules,
    *,
    dce: bool = True,
    fold: bool = False,
    merge_constants: bool = False,
    max_steps: int | None = None,
    listeners: Iterable[Listener] = (),
) -> Strategy:
    """Apply the rules here and below until none makes an edit anywhere. It never fails.

    Children come before their parents, and at each place the first rule that makes an edit wins.
    On SSA, dead ops and unreachable blocks are erased too, unless `dce` is false. With `fold`, an
    op's own fold comes before the rules. With `merge_constants`, one of each is kept, at the top.
    """
    step = first_edit(rules)
    on_trees = sweeping(step, post_order=True)
    index = RuleIndex([folding.fold] * fold + flatten(rules))
    policy = Policy(dce=dce, merge_constants=merge_constants)

    def apply(here: Handle, budget: Budget) -> Result | Steps:
        if isinstance(here, Op):
            return drain(here, index, policy, budget)
        if step._rules is not None and isinstance(here, Cursor) and can_fuse(here):
            return fused_innermost(here, step._rules, budget, first_edit=True)
        return on_trees._apply(here, budget)

    made = limited(Strategy(apply, local=step._local, sure=True), max_steps)
    return observe(made, *listeners) if listeners else made
