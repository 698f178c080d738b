"""The loop of `greedy` and `canonicalize` on SSA."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

from attrs import frozen

from ..ir.handle import Key
from ..ir.ssa.editor import Editor
from ..ir.ssa.effects import is_dead
from ..ir.ssa.nodes import OpNode
from ..ir.ssa.op import Op
from ..ir.ssa.version import Program
from ..strategies.basic import identity
from ..strategies.budget import Budget, Laps
from ..strategies.core import Steps, Strategy
from .constants import merge_constants
from .dead import stranded
from .sieve import Sieve
from .verdicts import Verdicts
from .worklist import Worklist

Index: TypeAlias = Mapping[Key, tuple[Strategy, ...] | Sieve]


class Run:
    """One run of a driver: its rules, what it may still do, and what it has found out."""

    __slots__ = ("index", "laps", "rewrites", "slots", "verdicts")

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
        self.slots = sys.maxsize if revisit else start._version.size
        """Ops from this slot on are not offered to the rules."""
        self.verdicts = Verdicts(start._version)
        self.laps = Laps(budget)


@frozen
class Policy:
    post_order: bool
    dce: bool
    merge_constants: bool
    worklist: type[Worklist] = Worklist


def drain(start: Op, run: Run, policy: Policy, budget: Budget, *, is_merged: bool = False) -> Steps:
    """Apply the first strategy that the index has for each op and that makes an edit, to the end.

    The worklist brings back what is near an edit. But a rule may look further than that, so only
    a whole round without an edit shows that the fixed point has been reached. Constants are merged
    after a round and not before it, since most of them do not outlive the first.
    """
    latest: Any = start
    while not (scope := start._revisit(latest)).is_vacant:
        latest = yield from _round(scope, run, policy, budget)
        if policy.merge_constants and not (is_merged and latest is scope):
            latest, is_merged = (yield merge_constants, scope._revisit(latest)), True
        if latest is scope:
            break
    return scope


def _round(scope: Op, run: Run, policy: Policy, budget: Budget) -> Steps:
    """Visit each op but those for which a verdict still stands, and the neighbours of each edit."""
    version, index, verdicts, dce = scope._version, run.index, run.verdicts, policy.dce
    view, settled = verdicts.follow(version), verdicts.settled
    work = policy.worklist(scope, policy.post_order, settled)
    is_heard = version.audience is not None and version.audience.call.is_heard
    latest = scope
    for slot in work:
        node = version.node(slot)
        if type(node) is not OpNode:
            continue
        result: Any = None
        view.reader = slot
        if dce and not node.users and is_dead((view if node.regions else version).node, slot):
            editor = Editor(version, slot, "dce")  # it always ends, so it counts to no limit
            editor.erase(slot)
            result = Op(editor.commit(), slot, editor.nodes[slot])
        else:
            rules: Any = index[node.head.name]
            if type(rules) is Sieve:
                rules = rules.for_op(view, node)
            if rules and slot < run.slots and run.rewrites:
                op = Op(view, slot, node)
                for each in rules:
                    result = (yield each, op) if each._rules is None else each._attempt(op, budget)
                    if result and result._version.step is not version.step:
                        break
                else:
                    result = None
            if result is None:
                settled.add(slot)
                continue
            run.rewrites -= 1
            if budget.wary:
                run.laps.add(result)
        old, version, latest = version, result._version, result
        if (branches := work.add_neighbours(old, version)) and dce:
            # At once: in a block that never runs, an op may come to use its own result.
            old, version = version, _erase_blocks(version, stranded(old, version, branches))
            work.add_neighbours(old, version)
            latest = result._in(version)
        view = verdicts.follow(version)
        if is_heard:
            yield identity, latest  # lets the machine deliver the events
    return latest


def _erase_blocks(version: Program, groups: list[list[int]]) -> Program:
    for blocks in groups:
        editor = Editor(version, version.node(version.node(blocks[0]).parent).parent, "dce")
        editor.erase_blocks(blocks)
        version = editor.commit()
    return version
