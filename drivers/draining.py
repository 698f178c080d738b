"""The loop of `greedy` and `canonicalize` on SSA."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from ..ir.handle import Handle, Key
from ..ir.ssa.editor import Editor
from ..ir.ssa.effects import is_dead
from ..ir.ssa.nodes import OpNode
from ..ir.ssa.op import Op
from ..ir.ssa.traverse import nested_ops
from ..ir.ssa.version import Program
from ..strategies.basic import identity
from ..strategies.budget import Budget, Laps
from ..strategies.core import Steps, Strategy
from .batch import batched
from .constants import merge_constants
from .dead import erase_unreachable, stranded
from .verdicts import Verdicts, Witness
from .worklist import Worklist

_prune = batched(
    "dce", lambda batch, op: erase_unreachable(batch, nested_ops(batch.editor.base.node, op))
)


class Allowance:
    """What one run of a driver may still do."""

    def __init__(self, start: Handle, revisit: bool, rewrites: int | None) -> None:
        self.rewrites = sys.maxsize if rewrites is None else rewrites
        self.slots = sys.maxsize if revisit else start._size(0)
        """Ops from this slot on are not offered to the rules."""
        self.verdicts: Verdicts | None = None
        """Worth keeping when there are many rules for each op, and many rounds."""


@frozen
class Policy:
    post_order: bool
    dce: bool
    merge_constants: bool
    worklist: type[Worklist] = Worklist


def drain(
    start: Op,
    index: Mapping[Key, tuple[Strategy, ...]],
    policy: Policy,
    allowance: Allowance,
    budget: Budget,
) -> Steps:
    """Apply the first strategy that `index` has for each op and that makes an edit, to the end.

    The worklist brings back what is near an edit. But a rule may look further than that, so only
    a whole round without an edit shows that the fixed point has been reached.
    """
    laps, audience, dce = Laps(budget), start._version.audience, policy.dce
    is_heard, slots = audience is not None and audience.call.is_heard, allowance.slots
    verdicts = allowance.verdicts
    latest: Any = (yield _prune, start) if dce else start
    while not (scope := start._revisit(latest)).is_vacant:
        if policy.merge_constants:
            latest = yield merge_constants, scope
            scope = latest
        version, work = scope._version, policy.worklist(scope, policy.post_order)
        view: Any = version if verdicts is None else Witness(version)
        for slot in work:
            node = version.node(slot)
            if type(node) is not OpNode:
                continue
            result: Any
            if dce and not node.users and is_dead(version.node, slot):
                editor = Editor(version, slot, "dce")  # it always ends, so it counts to no limit
                editor.erase(slot)
                result = Op(editor.commit(), slot)
            elif (rules := index[node.head.name]) and slot < slots and allowance.rewrites:
                if verdicts and verdicts.stands(slot, version):
                    continue
                op = Op(view, slot)
                for each in rules:
                    is_plain = each._rules is not None
                    result = each._attempt(op, budget) if is_plain else (yield each, op)  # type: ignore[attr-defined]
                    if result and result._version.step is not version.step:
                        break
                else:
                    if verdicts is not None:
                        verdicts.note(slot, view)
                    continue
                allowance.rewrites -= 1
                if budget.wary:
                    laps.add(result)
            else:
                continue
            old, version, latest = version, result._version, result
            if (branches := work.add_neighbours(old, version)) and dce:
                # At once: in a block that never runs, an op may come to use its own result.
                old, version = version, _erase_blocks(version, stranded(old, version, branches))
                work.add_neighbours(old, version)
                latest = result._in(version)
            view = version if verdicts is None else Witness(version)
            if is_heard:
                yield identity, latest  # lets the machine deliver the events
        if version.step is scope._version.step:
            break
    return start._revisit(latest)


def _erase_blocks(version: Program, groups: list[list[int]]) -> Program:
    for blocks in groups:
        editor = Editor(version, version.node(version.node(blocks[0]).parent).parent, "dce")
        editor.erase_blocks(blocks)
        version = editor.commit()
    return version
