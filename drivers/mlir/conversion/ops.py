"""Legalizing MLIR ops."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from attrs import define

from ....ir.core.failure import Failure
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.store.nodes import OpNode
from ....ir.mlir.store.traverse import nested_ops
from ....ir.mlir.store.version import Program
from .legalizer import Legalizer, Task, conversion_failure, not_legalized
from .target import CAST


@define(eq=False)
class OpLegalizer(Legalizer[Op]):
    needs_retyping: Callable[[Op], bool] | None = None
    """An op for which this returns True is illegal, whatever the target says."""

    def convert(self, scope: Op) -> Task:
        """Legalize each op in `scope`, in pre-order."""
        latest, tried = scope, dict[int, Failure]()
        for slot in () if scope.is_vacant else nested_ops(scope.ir_version.node, scope.ir_slot):
            op = Op(latest.ir_version, slot)
            if not op.is_vacant and self.index[op.ir_key] and not self.legality(op):
                self.first_created = op.ir_version.size
                if result := (yield self.legalize(op)):
                    latest = result
                else:
                    tried[slot] = result
        latest = scope.ir_revisit(latest)
        failures = []
        for op in ops_in(latest):
            if op.ir_key != CAST and self.target.must_convert(legality := self.legality(op)):
                attempts = tried.get(op.ir_slot, None if self.index[op.ir_key] else Failure())
                failures.append(not_legalized(op, legality, attempts))
        return conversion_failure(failures, "op") if failures else latest

    def legality(self, op: Op) -> bool | None:
        if self.needs_retyping is not None and self.needs_retyping(op):
            return False
        found = self.target.legality(op)
        return True if not found and self.target.is_in_legal_region(op) else found

    def legalize_results(self, old: Op, new: Op) -> Task:
        latest = new
        for slot in self._affected(old, new.ir_version):
            op = Op(latest.ir_version, slot)
            if op.is_vacant or op.ir_key == CAST or (legality := self.legality(op)):
                continue
            # An unlisted op may stay if the rule only rebuilt it.
            is_rebuilt = op.ir_key == old.ir_key or slot < old.ir_version.size
            may_stay = not self.target.has_legal_list or (is_rebuilt and not self.target.full)
            if may_stay and legality is None and self._can_skip(op, old):
                continue
            if not (latest := (yield self.legalize_created(op, legality, may_stay))):
                break
        return latest

    def _can_skip(self, op: Op, old: Op) -> bool:
        """Whether `op` has no rules, or is `old` and the rule only edited some other op."""
        return not self.index[op.ir_key] or (
            op.ir_slot == old.ir_slot and self.signature(op) == self.signature(old)
        )

    def _affected(self, old: Op, new: Program) -> Iterator[int]:
        """The slots of the ops that a rule created or changed.

        An op that was only moved or had its operands replaced is included only if it was legal.
        """
        before = old.ir_version
        steps = reversed(list(new.step.back_to(before.step)))
        slots = {slot: None for step in steps for _, slot in step.where[0]}
        for slot in {**slots, old.ir_slot: None}:
            if type(node := new.node(slot)) is OpNode and (
                slot >= before.size
                or slot == old.ir_slot
                or node.head != before.node(slot).head
                or self.legality(Op(before, slot))
            ):
                yield slot

    def signature(self, place: Op) -> Hashable:
        """The op's head and operands. New operands count only by the head of their defining op."""
        node, get = place.ir_node, place.ir_version.node
        operands: list[Any] = []
        for slot in node.operands:
            if slot < self.first_created:
                operands.append(slot)
            else:
                value = get(slot)
                operands.append(value.head if type(value) is OpNode else (value.type, value.index))
        if node.parent and place.traits.terminator:  # its rule may retype the block's arguments
            operands.append(tuple(get(slot).type for slot in get(node.parent).arguments))
        return node.head, tuple(operands), _RegionSummary(place) if node.regions else None


class _RegionSummary:
    """The contents of an op's regions, compared only if the rest of two signatures is equal."""

    def __init__(self, op: Op) -> None:
        self.op = op

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _RegionSummary) and self._summary() == other._summary()

    def _summary(self) -> object:
        blocks = (block for region in self.op.regions for block in region.blocks)
        types = [[argument.type for argument in block.arguments] for block in blocks]
        return types, {op.head for op in ops_in(self.op)}, sum(1 for _ in ops_in(self.op))


def ops_in(scope: Op) -> Iterator[Op]:
    version = scope.ir_version
    slots = () if scope.is_vacant else nested_ops(version.node, scope.ir_slot)
    return (Op(version, slot) for slot in slots)
