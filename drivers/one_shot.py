"""The driver that makes one walk."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.core.events import Listener
from ..ir.core.handle import Handle
from ..ir.detect import is_op
from ..strategies.core import Guarantees, Steps, Strategy, all_local, combinator, strategy
from ..strategies.everywhere import alltd, try_all
from .options import Keep, Order, Rules, first_edit, is_post_order, with_options
from .scopes import Scope, places_of, within


@combinator
def one_shot(
    rules: Rules,
    *,
    order: Order = "bottom_up",
    scope: Scope | None = None,
    keep: Keep | None = None,
    listeners: Iterable[Listener] = (),
) -> Strategy:
    """Try the rules once at each place that exists now, and never on what they make.

    At each place, the first rule that makes an edit is applied. It succeeds even if no rule
    matches. The options are those of `greedy`.
    """
    step, post_order = first_edit(rules), is_post_order(order)
    on_trees = try_all(step) if post_order else alltd(step)

    def steps(here: Handle) -> Steps:
        if not is_op(here):
            return (yield on_trees, here)
        from .mlir.walk import walk_once  # late, so that work on trees loads no MLIR

        return (yield from walk_once(here, step, post_order))

    driver = strategy(steps, Guarantees(local=all_local(step), infallible=True))
    driver = driver if scope is None else within(places_of(scope), driver)
    return with_options(driver, listeners=listeners, keep=keep)
