"""The driver that makes one walk."""

from __future__ import annotations

from collections.abc import Iterable

from ..ir.events import Listener
from ..ir.handle import Handle
from ..ir.ssa.nodes import OpNode
from ..ir.ssa.op import Op
from ..ir.ssa.traverse import is_inside, nested_ops
from ..strategies.basic import observe
from ..strategies.budget import Budget
from ..strategies.core import Admitted, Steps, Strategy, combinator
from ..strategies.everywhere import try_all
from .choosing import Rules, first_edit


@combinator
def one_shot(rules: Rules, *, listeners: Iterable[Listener] = ()) -> Strategy:
    """Offer each place that exists now to the rules once, children first, and never what they make.

    At each, the first rule that makes an edit wins. It succeeds even if none ever does.
    """
    step = first_edit(rules)
    on_trees, admitted = try_all(step), Admitted(step)

    def apply(here: Handle, budget: Budget) -> Steps:
        if not isinstance(here, Op):
            return (yield on_trees, here)
        latest, is_whole = here, here.parent is None
        for slot in () if here.is_vacant else nested_ops(here._version.node, here._slot, True):
            version = latest._version
            node = version.content(slot)
            if type(node) is not OpNode or not admitted[node.head.name]:
                continue
            if is_whole or is_inside(version.links, slot, here._revisit(latest)._slot):
                latest = (yield step, Op(version, slot)) or latest  # type: ignore[assignment]
        return here._revisit(latest)

    made = Strategy(apply, local=step._local, sure=True)
    return observe(made, *listeners) if listeners else made
