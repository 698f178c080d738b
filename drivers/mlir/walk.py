"""The walk of `one_shot` on MLIR."""

from __future__ import annotations

from typing import Any

from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.traverse import is_inside, nested_ops
from ...strategies.core import Admitted, Steps, Strategy


def walk_once(here: Op, step: Strategy, post_order: bool) -> Steps:
    """Try `step` at each op that is now at or below `here`, unless it is gone by then."""
    latest: Any = here
    admitted, is_whole = Admitted(step), here.parent is None
    slots = () if here.is_vacant else nested_ops(here.ir_version.node, here.ir_slot, post_order)
    for slot in slots:
        version = latest.ir_version
        node = version.content(slot)
        if type(node) is not OpNode or not admitted[node.head.name]:
            continue
        if is_whole or is_inside(version.links, slot, here.ir_revisit(latest).ir_slot):
            latest = (yield step, Op(version, slot)) or latest
    return here.ir_revisit(latest)
