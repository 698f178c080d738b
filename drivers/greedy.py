"""The driver that runs to a fixed point."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..ir.core.events import Listener
from ..ir.core.failure import Failure
from ..ir.core.handle import Handle
from ..ir.detect import is_cursor, is_op
from ..strategies.basic import repeat
from ..strategies.budget import Budget, checked
from ..strategies.core import (
    Guarantees,
    Steps,
    Strategy,
    all_local,
    combinator,
    primitive,
    strategy,
)
from ..strategies.everywhere import all_topdown
from ..strategies.normal_forms import normal_form
from .one_shot import one_shot
from .options import Keep, Order, Rules, first_edit, flatten, is_post_order, with_options
from .scopes import Scope, places_of, within

if TYPE_CHECKING:
    from ..ir.mlir.ssa.op import Op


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

    At each place, the first rule that makes an edit is applied. With `revisit=False`, what the
    rules make is not tried again. The run stops without an error after `max_rewrites`
    rewrites, and raises `Diverged` after `max_steps`.

    On MLIR, dead ops and unreachable blocks are erased too, unless `dce` is false. With `fold`, an
    op's own fold is tried before the rules. With `merge_constants`, equal constants are merged and
    moved to the entry block. `keep` names the attributes that are copied from an op to its
    replacement: see `keeping`.
    """
    options, post_order = flatten(rules), is_post_order(order)
    step = first_edit(options)
    places = None if scope is None else places_of(scope)
    if max_rewrites is not None:
        checked(max_rewrites, "max_rewrites")

    def on_trees(step: Strategy, simplifies: bool = False) -> Strategy:  # and on users' IRs
        if simplifies:  # such a constructor must not see some children rewritten and others not
            return all_topdown(repeat(step)) >> normal_form(step, post_order=True)
        return normal_form(step, post_order) if revisit else one_shot(step, order=order)

    def on_ops(start: Op, budget: Budget) -> Strategy:
        from .mlir import fixpoint as mlir  # late, so that work on trees loads no MLIR

        if not indexes:  # runs share one index, which fills as ops are met
            indexes.append(mlir.ListedRules(options, fold))
        run = mlir.Run(start, indexes[0], budget, revisit, max_rewrites)
        return mlir.fixpoint(run, mlir.Policy(post_order, dce, merge_constants))

    indexes: list[Any] = []
    unlimited = on_trees(step)

    def steps(here: Handle, budget: Budget) -> Steps:
        # `max_rewrites` is for the whole scope, so one driver is made for all places of this run.
        if is_op(here):
            driver = on_ops(here, budget)
        else:
            each = step if max_rewrites is None else _at_most(max_rewrites, step)
            simplifies = revisit and not post_order and _has_custom_nodes(here)
            driver = unlimited if each is step and not simplifies else on_trees(each, simplifies)
        if places is None:
            return (yield driver, here)
        # An edit in one place may let a rule apply in another.
        driver = within(places, driver)
        return (yield repeat(driver) if revisit or is_op(here) else driver, here)

    guarantees = Guarantees(local=all_local(step) and scope is None, infallible=True)
    driver = primitive(steps, guarantees)
    return with_options(driver, listeners=listeners, keep=keep, max_steps=max_steps)


def _has_custom_nodes(here: Handle) -> bool:
    return is_cursor(here) and here.ir_shapes.has_custom(here.node)


def _at_most(rewrites: int, step: Strategy) -> Strategy:
    """Like `step`, but fail once it has succeeded `rewrites` times."""

    def steps(here: Handle) -> Steps:
        nonlocal rewrites
        if not rewrites:
            return Failure("the limit on rewrites has been reached")
        if result := (yield step, here):
            rewrites -= 1
        return result

    return strategy(steps, step.guarantees)
