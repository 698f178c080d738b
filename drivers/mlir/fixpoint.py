"""The loop of `greedy` and `canonicalize` on SSA."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

from attrs import frozen

from ...ir.core.handle import Key
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.editor import Editor
from ...ir.mlir.store.effects import is_dead
from ...ir.mlir.store.miss_cache import MissCache, ReadTracker
from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.version import Program
from ...strategies.basic import identity
from ...strategies.budget import Budget, CycleDetector
from ...strategies.core import Steps, Strategy
from .constants import merge_constants
from .dce import pruning, stranded
from .operand_index import Sieve
from .worklist import Worklist

Index: TypeAlias = Mapping[Key, tuple[Strategy, ...] | Sieve]


class Run:
    """One run of a driver: its rules, what it may still do, and what it has found out."""

    __slots__ = ("cycles", "index", "rewrites", "slots", "verdicts")

    def __init__(
        self,
        start: Op,
        index: Index,
        budget: Budget,
        revisit: bool = True,
        rewrites: int | None = None,
    ) -> None:
        self.index = index
        self.rewrites = sys.maxsize if rewrites is None else rewrites
        self.slots = sys.maxsize if revisit else start.ir_version.size
        """Ops from this slot on are not offered to the rules."""
        self.verdicts = MissCache(start.ir_version)
        self.cycles = CycleDetector(budget)


@frozen
class Policy:
    post_order: bool
    dce: bool
    merge_constants: bool
    worklist: type[Worklist] = Worklist


def draining(run: Run, policy: Policy, *, is_merged: bool = False) -> Strategy:
    """Apply the first strategy that the index has for each op and that makes an edit, to the end.

    The worklist brings back what is near an edit. But a rule may look further than that, so only
    a whole round without an edit shows that the fixed point has been reached. Constants are merged
    after a round and not before it, since most of them do not outlive the first. `is_merged` says
    that they are in place at the start.
    """

    def apply(scope: Any, budget: Budget) -> Steps:
        in_place = is_merged
        while not scope.is_vacant:
            before = scope.ir_version.step
            run.verdicts.follow(scope.ir_version)
            work = policy.worklist(scope, policy.post_order, run.verdicts.settled)
            if policy.dce and work.branching:
                scope = yield pruning(work.branching), scope
                if scope.ir_version.step is not before:
                    run.verdicts.settled.clear()  # what only those blocks used may be dead
                    continue
            scope = yield from _round(scope, work, run, policy.dce, budget)
            drained = scope.ir_version.step
            if policy.merge_constants and not (in_place and drained is before):
                scope, in_place = (yield merge_constants, scope), True
            if scope.ir_version.step is drained and (drained is before or work.is_all_settled):
                break
        return scope  # type: ignore[no-any-return]

    return Strategy(apply, sure=True)


def _round(scope: Op, work: Worklist, run: Run, dce: bool, budget: Budget) -> Steps:
    """Visit each op but those for which a verdict still stands, and the neighbours of each edit."""
    version, index, verdicts = scope.ir_version, run.index, run.verdicts
    view, settled = ReadTracker(version, verdicts), verdicts.settled
    is_heard = version.listeners is not None and version.listeners.call.has_listeners
    result: Any
    for slot in work:
        node, old = version.node(slot), version
        if type(node) is not OpNode:
            continue
        if dce and not node.users and not node.regions and is_dead(version.node, slot):
            version = _erased(version, slot)
        else:
            if view.inner is not version:
                view = ReadTracker(version, verdicts)
            view.reader = slot
            rules: Any = index[node.head.name]
            if dce and node.regions and is_dead(view.node, slot):  # that rests on all in it
                version, rules = _erased(version, slot), ()
            elif type(rules) is Sieve:
                rules = rules.for_op(view, node)
            if rules and slot < run.slots and run.rewrites:
                op = Op(view, slot, node)
                for each in rules:
                    result = (
                        (yield each, op) if each.plain_rules is None else each.attempt(op, budget)
                    )
                    if result and result.ir_version.step is not old.step:
                        version = result.ir_version
                        run.rewrites -= 1
                        if budget.wary:
                            run.cycles.add(result)
                        break
            if version is old:
                settled.add(slot)
                continue
        if (branches := work.add_neighbours(old, version)) and dce:
            # At once: in a block that never runs, an op may come to use its own result.
            old, version = version, _erase_blocks(version, stranded(old, version, branches))
            work.add_neighbours(old, version)
        verdicts.follow(version)
        if is_heard:
            yield identity, Op(version, slot)  # lets the machine deliver the events
    return scope if version is scope.ir_version else scope.ir_revisit(Op(version, scope.ir_slot))


def _erased(version: Program, op: int) -> Program:
    editor = Editor(version, op, "dce")  # it always ends, so it counts to no limit
    editor.erase(op)
    return editor.commit()


def _erase_blocks(version: Program, groups: list[list[int]]) -> Program:
    for blocks in groups:
        editor = Editor(version, version.node(version.node(blocks[0]).parent).parent, "dce")
        editor.erase_blocks(blocks)
        version = editor.commit()
    return version
