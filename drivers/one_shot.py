"""The driver that makes one walk."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.core.events import Listener
from ..ir.core.handle import Handle
from ..ir.mlir.ssa.op import Op
from ..ir.mlir.store.nodes import OpNode
from ..ir.mlir.store.traverse import is_inside, nested_ops
from ..strategies.budget import Budget
from ..strategies.core import Admitted, Steps, Strategy, combinator
from ..strategies.everywhere import alltd, try_all
from .mlir.keeping import Keep
from .options import Order, Rules, finished, first_edit, is_post_order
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
    """Offer each place that exists now to the rules once, and never what they make.

    At each, the first rule that makes an edit wins. It succeeds even if none ever does. The
    options are those of `greedy`.
    """
    step, post_order = first_edit(rules), is_post_order(order)
    on_trees, admitted = try_all(step) if post_order else alltd(step), Admitted(step)

    def apply(here: Handle, budget: Budget) -> Steps:
        if not isinstance(here, Op):
            return (yield on_trees, here)
        latest, is_whole = here, here.parent is None
        for slot in (
            () if here.is_vacant else nested_ops(here.ir_version.node, here.ir_slot, post_order)
        ):
            version = latest.ir_version
            node = version.content(slot)
            if type(node) is not OpNode or not admitted[node.head.name]:
                continue
            if is_whole or is_inside(version.links, slot, here.ir_revisit(latest).ir_slot):
                latest = (yield step, Op(version, slot)) or latest  # type: ignore[assignment]
        return here.ir_revisit(latest)

    made = Strategy(apply, local=step.guarantees.local, sure=True)
    return finished(
        made if scope is None else within(places_of(scope), made), listeners=listeners, keep=keep
    )
