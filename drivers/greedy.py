"""The driver that runs to a fixed point."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.core.events import Listener
from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from ..ir.mlir.ssa.op import Op
from ..strategies.basic import progress, repeat
from ..strategies.budget import Budget, checked
from ..strategies.core import Steps, Strategy, combinator
from ..strategies.normal_forms import sweeping
from ..strategies.rules import RuleIndex
from .mlir import folding
from .mlir.fixpoint import Policy, Run, draining
from .mlir.keeping import Keep
from .one_shot import one_shot
from .options import Order, Rules, finished, first_edit, flatten, is_post_order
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
    index = RuleIndex(
        [folding.fold] * fold + [s if s.plain_rules else progress(s) for s in options]
    )
    policy = Policy(post_order, dce, merge_constants)

    def on_trees(step: Strategy) -> Strategy:
        return sweeping(step, post_order) if revisit else one_shot(step, order=order)

    unlimited = on_trees(step)

    def apply(here: Handle, budget: Budget) -> Steps:
        """The limits are for the whole scope, so the driver of each place is made for this run."""
        if isinstance(here, Op):
            driver = draining(Run(here, index, budget, revisit, max_rewrites), policy)
        else:
            driver = unlimited if max_rewrites is None else on_trees(_at_most(max_rewrites, step))
        if places is None:
            return (yield driver, here)
        # An edit in one place may let a rule apply in another.
        driver = within(places, driver)
        return (yield repeat(driver) if revisit or isinstance(here, Op) else driver, here)

    if max_rewrites is not None:
        checked(max_rewrites, "max_rewrites")
    places = None if scope is None else places_of(scope)
    made = Strategy(apply, local=step.guarantees.local and scope is None, sure=True)
    return finished(made, listeners=listeners, keep=keep, max_steps=max_steps)


def _at_most(rewrites: int, step: Strategy) -> Strategy:
    """`step`, until it has succeeded so many times."""

    def apply(here: Handle, budget: Budget) -> Steps:
        nonlocal rewrites
        if not rewrites:
            return Failure("the limit on rewrites has been reached")
        if result := (yield step, here):
            rewrites -= 1
        return result

    return Strategy(apply, step.heads, step.guarantees.local)
