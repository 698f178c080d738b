"""Conversion of SSA programs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from ....ir.core.failure import Failure
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.store.nodes import OpNode
from ....ir.mlir.store.traverse import nested_ops
from ....ir.mlir.store.version import Program
from ....strategies.budget import Budget
from ....strategies.rules import RuleIndex
from .search import Search, Task, report, stuck
from .target import CAST, Target


class OpSearch(Search[Op]):
    def __init__(
        self,
        target: Target,
        index: RuleIndex,
        budget: Budget,
        is_outdated: Callable[[Op], bool] | None,
    ) -> None:
        """An op that `is_outdated` is illegal, whatever the target says."""
        super().__init__(target, index, budget)
        self.is_outdated = is_outdated
        self.first_made = 0
        """The slots from here on were filled by the search in hand."""

    def convert(self, scope: Op) -> Task:
        """Give each op its turn, parents first."""
        latest, tried = scope, dict[int, Failure]()
        for slot in () if scope.is_vacant else nested_ops(scope.ir_version.node, scope.ir_slot):
            op = Op(latest.ir_version, slot)
            if not op.is_vacant and self.index[op.ir_key] and not self.verdict(op):
                self.first_made = op.ir_version.size
                if result := (yield self.start(op)):
                    latest = result
                else:
                    tried[slot] = result
        latest = scope.ir_revisit(latest)
        failures = [
            stuck(op, verdict, tried.get(op.ir_slot, None if self.index[op.ir_key] else Failure()))
            for op in ops_in(latest)
            if op.ir_key != CAST and self.target.must_go(verdict := self.verdict(op))
        ]
        return report(failures, "op") if failures else latest

    def verdict(self, op: Op) -> bool | None:
        if self.is_outdated is not None and self.is_outdated(op):
            return False
        found = self.target.verdict(op)
        return True if not found and self.target.exempts_within(op) else found

    def settle(self, old: Op, new: Op) -> Task:
        latest = new
        for slot in self._affected(old, new.ir_version):
            op = Op(latest.ir_version, slot)
            if op.is_vacant or op.ir_key == CAST or (verdict := self.verdict(op)):
                continue
            # An op that was not listed before is no worse for having been rebuilt.
            is_rebuilt = op.ir_key == old.ir_key or slot < old.ir_version.size
            may_stay = not self.target.is_closed or (is_rebuilt and not self.target.full)
            if may_stay and verdict is None and self._is_spent(op, old):
                continue
            if not (latest := (yield self.follow(op, verdict, may_stay))):
                break
        return latest

    def _is_spent(self, op: Op, old: Op) -> bool:
        """Is there no rule for it, or is it as it was, after a rule that edited something else?"""
        return not self.index[op.ir_key] or (
            op.ir_slot == old.ir_slot and self.likeness(op) == self.likeness(old)
        )

    def _affected(self, old: Op, new: Program) -> Iterator[int]:
        """The ops that a rule made or changed.

        One that was only moved, or given other operands, waits for its turn unless it was legal.
        """
        before = old.ir_version
        steps = reversed(list(new.step.back_to(before.step)))
        slots = {slot: None for step in steps for _, slot in step.where[0]}
        for slot in {**slots, old.ir_slot: None}:
            if type(node := new.node(slot)) is OpNode and (
                slot >= before.size
                or slot == old.ir_slot
                or node.head != before.node(slot).head
                or self.verdict(Op(before, slot))
            ):
                yield slot

    def likeness(self, place: Op) -> Hashable:
        """Its head and its operands, of which those just made count only by what made them."""
        node, get = place.ir_node, place.ir_version.node
        operands: list[Any] = []
        for slot in node.operands:
            if slot < self.first_made:
                operands.append(slot)
            else:
                value = get(slot)
                operands.append(value.head if type(value) is OpNode else (value.type, value.index))
        if node.parent and place.traits.terminator:  # its rule may convert its block
            operands.append(tuple(get(slot).type for slot in get(node.parent).arguments))
        return node.head, tuple(operands), _Contents(place) if node.regions else None


class _Contents:
    """What is in an op's regions, looked at only when all else about two ops is alike."""

    def __init__(self, op: Op) -> None:
        self.op = op

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Contents) and self._summary() == other._summary()

    def _summary(self) -> object:
        blocks = (block for region in self.op.regions for block in region.blocks)
        types = [[argument.type for argument in block.arguments] for block in blocks]
        return types, {op.head for op in ops_in(self.op)}, sum(1 for _ in ops_in(self.op))


def ops_in(scope: Op) -> Iterator[Op]:
    version = scope.ir_version
    slots = () if scope.is_vacant else nested_ops(version.node, scope.ir_slot)
    return (Op(version, slot) for slot in slots)
