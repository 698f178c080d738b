"""The driver that runs to a fixed point."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.events import Listener
from ..ir.failure import Failure
from ..ir.handle import Handle
from ..ir.ssa.op import Op
from ..ir.tree.cursor import Cursor
from ..strategies.basic import progress, repeat
from ..strategies.budget import Budget, checked
from ..strategies.core import Result, Steps, Strategy, combinator
from ..strategies.fused import can_fuse, fused_innermost
from ..strategies.normal_forms import sweeping
from ..strategies.rules import RuleIndex
from . import folding
from .choosing import Order, Rules, finished, first_edit, flatten, is_post_order
from .draining import Allowance, Policy, drain
from .one_shot import one_shot
from .propagation import Keep
from .scopes import Scope, places_of, within


@combinator
def greedy(
    rules: Rules,
    *,
    order: Order = "bottom_up",
    scope: Scope | None = None,
    revisit: bool = True,
    dce: bool = True,
    fold: bool = False,
    merge_constants: bool = False,
    keep: Keep | None = None,
    max_rewrites: int | None = None,
    max_steps: int | None = None,
    listeners: Iterable[Listener] = (),
) -> Strategy:
    """Apply the rules here and below, or in `scope`, until none makes an edit. It never fails.

    At each place the first rule that makes an edit wins. Without `revisit`, what the rules make is
    not offered to them. It stops quietly after `max_rewrites`, and raises past `max_steps`.

    On SSA, dead ops and unreachable blocks are erased too, unless `dce` is false. With `fold`, an
    op's own fold comes before the rules. With `merge_constants`, one of each is kept, at the top.
    `keep` names the attributes that pass from an op to its replacement: see `keeping`.
    """
    options, post_order = flatten(rules), is_post_order(order)
    step = first_edit(options)
    index = RuleIndex([folding.fold] * fold + [s if s._rules else progress(s) for s in options])
    policy = Policy(post_order, dce, merge_constants)

    def apply(here: Handle, budget: Budget) -> Steps:
        """The limits are for the whole scope, so the driver of each place is made for this run."""
        allowance = Allowance(here, revisit, max_rewrites)

        def drive(place: Handle, budget: Budget) -> Result | Steps:
            if isinstance(place, Op):
                return drain(place, index, policy, allowance, budget)
            if max_rewrites is not None:
                return _counted(place, step, post_order, revisit, allowance)
            if not revisit:
                return one_shot(options, order=order)._apply(place, budget)
            if post_order and step._rules and isinstance(place, Cursor) and can_fuse(place):
                return fused_innermost(place, step._rules, budget, first_edit=True)
            return sweeping(step, post_order)._apply(place, budget)

        driver = Strategy(drive, sure=True)
        if places is None:
            return (yield driver, here)
        # An edit in one place may let a rule apply in another.
        driver = within(places, driver)
        return (yield repeat(driver) if revisit or isinstance(here, Op) else driver, here)

    if max_rewrites is not None:
        checked(max_rewrites, "max_rewrites")
    places = None if scope is None else places_of(scope)
    made = Strategy(apply, local=step._local and scope is None, sure=True)
    return finished(made, listeners=listeners, keep=keep, max_steps=max_steps)


def _counted(
    start: Handle, step: Strategy, post_order: bool, revisit: bool, allowance: Allowance
) -> Steps:
    """`greedy` on a tree, with a rule that stops applying once the allowance is spent."""

    def apply(here: Handle, budget: Budget) -> Steps:
        if not allowance.rewrites:
            return Failure("the limit on rewrites has been reached")
        if result := (yield step, here):
            allowance.rewrites -= 1
        return result

    counting = Strategy(apply, step.heads, step._local)
    order: Order = "bottom_up" if post_order else "top_down"
    return (
        yield sweeping(counting, post_order) if revisit else one_shot(counting, order=order), start
    )
