"""The worklist loop of `greedy` and `canonicalize` on MLIR."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from attrs import frozen

from ...ir.core.failure import Failure
from ...ir.core.handle import Handle, Key
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.editor import Editor
from ...ir.mlir.store.effects import Known, is_dead
from ...ir.mlir.store.miss_cache import MissCache, ReadTracker
from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.version import Program
from ...strategies.basic import choice, identity, progress
from ...strategies.budget import Budget, CycleDetector
from ...strategies.core import Guarantees, Steps, Strategy, primitive
from ...strategies.first_match import first_match
from ...strategies.rewrites import conclude, note_rule
from ...strategies.rules import Rule, RuleIndex
from . import folding
from .constants import merge_constants
from .dce import erase_unreachable_in, newly_unreachable
from .operand_index import OperandIndex
from .worklist import Worklist


class Index(dict[Key, Any]):
    """For each op name, the rules to try: a tuple, or an `OperandIndex`."""

    general: Strategy | None = None
    """If some are not plain rules, the strategy to run instead where any of them might apply."""


class ListedRules(RuleIndex, Index):
    """The index of the rules that were given to a driver."""

    def __init__(self, rules: list[Strategy], fold: bool) -> None:
        super().__init__([folding.fold, *rules] if fold else rules)
        if not all(isinstance(rule, Rule) for rule in rules):
            self.general = choice(*map(progress, self.rules))


class Run:
    """The state of one run of a driver, which may call `fixpoint` several times."""

    __slots__ = ("cache", "cycles", "effects", "first_new_slot", "index", "rewrites_left")

    def __init__(
        self,
        start: Op,
        index: Index,
        budget: Budget,
        revisit: bool = True,
        max_rewrites: int | None = None,
    ) -> None:
        self.index = index
        self.rewrites_left = sys.maxsize if max_rewrites is None else max_rewrites
        self.first_new_slot = sys.maxsize if revisit else start.ir_version.size
        """Ops from this slot on are not offered to the rules."""
        self.cache = MissCache(start.ir_version)
        self.cycles = CycleDetector(budget)
        self.effects: Known = {}


@frozen(eq=False, repr=False)
class Policy:
    post_order: bool
    dce: bool
    merge_constants: bool
    worklist: type[Worklist] = Worklist


def fixpoint(run: Run, policy: Policy, *, constants_merged: bool = False) -> Strategy:
    """At each op, apply the first rule that makes an edit, until none does.

    The worklist revisits the ops next to an edit. But a rule may look further than that, so only a
    whole round without an edit shows that the fixed point has been reached. Constants are merged
    after a round and not before it, since the first round erases most of them.
    """

    def steps(scope: Any, budget: Budget) -> Steps:
        is_merged = constants_merged
        while not scope.is_vacant:
            before = scope.ir_version.step
            run.cache.follow(scope.ir_version)
            work = policy.worklist(scope, policy.post_order, run.cache.misses)
            if policy.dce and work.multi_block_regions:
                scope = yield erase_unreachable_in(work.multi_block_regions), scope
                if scope.ir_version.step is not before:
                    run.cache.misses.clear()  # an op that only those blocks used may be dead
                    continue
            scope = yield from _round(scope, work, run, policy.dce, budget)
            after = scope.ir_version.step
            if policy.merge_constants and not (is_merged and after is before):
                scope, is_merged = (yield merge_constants, scope), True
            if scope.ir_version.step is after and (after is before or work.is_finished):
                break
        return scope  # type: ignore[no-any-return]

    return primitive(steps, Guarantees(local=True, infallible=True))


def _round(scope: Op, work: Worklist, run: Run, dce: bool, budget: Budget) -> Steps:
    """Visit each op that is not a cached miss, and the neighbours of each edit."""
    version, index, cache, general = scope.ir_version, run.index, run.cache, run.index.general
    view, misses = ReadTracker(version, cache), cache.misses
    has_listeners = version.listeners is not None and version.listeners.call.has_listeners
    is_watched = version.listeners is not None and bool(version.listeners.watchers)
    first_edit = first_match if is_watched else _first_edit
    for slot in work:
        node, old = version.node(slot), version
        if type(node) is not OpNode:
            continue
        if dce and not node.users and not node.regions and is_dead(version.node, slot, version):
            version = _erase(version, slot)
            work.note_erased(node, version)
        else:
            rules: Any = index[node.head.name]
            if rules == () and not node.regions:
                misses.add(slot)
                continue
            if view.inner is not version:
                view = ReadTracker(version, cache)
            view.reader = slot
            # This reads the nested ops, so it goes through the tracker.
            if node.regions and dce and is_dead(view.node, slot, view, run.effects):
                version, rules = _erase(version, slot), ()
            elif type(rules) is OperandIndex:
                rules = rules.for_op(view, node, is_watched)
            if rules and slot < run.first_new_slot and run.rewrites_left:
                op = Op(view, slot, node)
                if is_watched:  # the counts of attempts that users see include these retries
                    cache.everything.append(slot)
                result = first_edit(rules, op, budget) if general is None else (yield general, op)
                if result is not None and isinstance(result, Op):
                    version = result.ir_version
                    run.rewrites_left -= 1
                    if budget.may_cycle:
                        run.cycles.add(result)
            if version is old:
                misses.add(slot)
                continue
            if (branches := work.add_neighbours(old, version)) and dce:
                # Erase them now: in an unreachable block, a rule could make an op use itself.
                dead = newly_unreachable(old, version, branches)
                old, version = version, _erase_blocks(version, dead)
                work.add_neighbours(old, version)
        cache.follow(version)
        if has_listeners:
            yield identity, Op(version, slot)  # lets the machine deliver the events
    return scope if version is scope.ir_version else scope.ir_revisit(Op(version, scope.ir_slot))


def _first_edit(rules: Iterable[Rule], op: Op, budget: Budget) -> Handle | None:
    """`first_match`, where no listener watches attempts. A miss then costs only the rule's call."""
    for rule in rules:
        try:
            outcome = rule.function(op)
            if outcome is not None and type(outcome) is not Failure:
                result = conclude(rule.name, op, op, outcome, budget)
                if result.ir_version.step is not op.ir_version.step:
                    return result
        except Exception as error:
            note_rule(error, rule.name, op)
            raise
    return None


def _erase(version: Program, op: int) -> Program:
    editor = Editor(version, op, "dce")  # erasing always ends, so it counts towards no limit
    editor.erase(op)
    return editor.commit()


def _erase_blocks(version: Program, groups: list[list[int]]) -> Program:
    for blocks in groups:
        editor = Editor(version, version.node(version.node(blocks[0]).parent).parent, "dce")
        editor.erase_blocks(blocks)
        version = editor.commit()
    return version
