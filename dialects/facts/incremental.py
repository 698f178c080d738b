"""Reusing the analysis of one version of a program for another: later, earlier or a sibling.

Versions share the table pages that no edit touched, so a comparison costs time only for what
differs. A state is kept only if recomputing it would have the same result.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode, ValueNode
from ...ir.mlir.store.table import Table, differences, lookup
from ...ir.mlir.store.traverse import members
from ...ir.mlir.store.version import Program
from .analysis import Analysis, State
from .reasoner import is_constant


class IncrementalAnalysis(Analysis):
    """An analysis of `program` that starts from the states of the version whose table is `old`."""

    def __init__(self, program: Program, old: Table, states: Table) -> None:
        super().__init__(program, states)
        self.was = partial(lookup, old)
        self.now = partial(lookup, program.table)
        self.constants: list[tuple[int, list[int]]] = []
        """Pairs of an op and the constants that were inserted just before it."""
        self.simplified: list[int] = []
        """Ops whose only change is that some operands became constants."""
        gone = [slot for slot in differences(old, program.table) if self._compare(slot)]
        for slot in self.simplified:
            self._recheck(slot)
        self.changes.update((slot, None) for slot in gone if self.state(slot))
        for slot, constants in self.constants:
            if state := self.state(slot):
                plain = State(state.before, state.before, None, state.is_ordered)
                self.changes.update(dict.fromkeys(constants, plain))

    def _survives(self, slot: int) -> bool:
        """Whether a slot holds the same node in both versions. Sibling versions reuse slots."""
        old, new = self.was(slot), self.now(slot)
        return not slot or (old is not None and type(old) is type(new) and old.born is new.born)

    def _same_nodes(self, old: tuple[int, ...], new: tuple[int, ...]) -> bool:
        return old == new and all(map(self._survives, old))

    def _compare(self, slot: int) -> bool:
        """Invalidate what a change to this slot affects. Returns whether its node was erased."""
        old, new, survives = self.was(slot), self.now(slot), self._survives(slot)
        if type(old) is OpNode:
            self._compare_op(slot, old, new if survives else None)
        elif type(old) is BlockNode:
            if not survives or _place(old) != _place(new) or old.users is not new.users:
                self._invalidate(old.parent)
            elif not self._same_nodes(old.arguments, new.arguments):
                self._invalidate(slot)
            elif old.last and not self._same_nodes((old.last,), (new.last,)):
                self._invalidate(*self._exits(old.last))
        elif type(old) is RegionNode:
            ends = survives and self._same_nodes((old.first, old.last), (new.first, new.last))
            if not ends or (old.parent, old.order) != (new.parent, new.order):
                self._invalidate(slot)
        elif type(old) is ValueNode and survives and old.type is not new.type:
            self._invalidate(old.owner, *old.users)
        return not survives

    def _compare_op(self, slot: int, old: OpNode, new: OpNode | None) -> None:
        if old.successors and not (
            new and old.parent == new.parent and self._same_nodes(old.successors, new.successors)
        ):
            self._invalidate(self.was(old.parent).parent)
        if new is None:
            self._invalidate(*old.regions)
        elif old.head != new.head or not self._same_nodes(old.regions, new.regions):
            self._invalidate(slot, *old.regions, *old.users)
        elif not self.state(slot):
            pass
        elif not self._same_nodes((old.parent,), (new.parent,)) or not self._has_same_previous(
            slot
        ):
            self._invalidate(slot)
        elif not self._same_nodes(old.operands, new.operands):
            if len(old.operands) == len(new.operands) and all(
                is_constant(self.now(b)) or self._same_nodes((a,), (b,))
                for a, b in zip(old.operands, new.operands)
            ):
                self.simplified.append(slot)
            else:
                self._invalidate(slot)

    def _has_same_previous(self, slot: int) -> bool:
        """Whether the previous op is the same, ignoring new constants and erased factless ops."""
        old, new, constants = self.was(slot).previous, self.now(slot).previous, []
        while not self._survives(old):
            state = lookup(self.states, old)
            if state.before is not state.after:
                return False
            old = self.was(old).previous
        while new != old and is_constant(self.now(new)) and not self._survives(new):
            constants.append(new)
            new = self.now(new).previous
        self.constants.append((slot, constants))
        return bool(old == new)

    def _recheck(self, slot: int) -> None:
        """Keep the states after an op with new constant operands, if those add no facts."""
        if not (old := self.state(slot)):
            return
        new = self.derive(slot, old._replace(after=old.before))
        if new.after is not old.after or new.result != old.result:
            self._invalidate(slot)
            return
        if old.result and old.result.width == 1:  # assuming a condition inspects its operands
            self._invalidate(*self.was(slot).users)
        entries = [self.was(region).first for region in self.was(slot).regions]
        for block in filter(None, (*entries, *self._exits(slot))):
            state = self.state(block)  # or the graph of a while loop's second region
            if type(state) is not State or self.derive(block, old).after is not state.after:
                self._invalidate(block)

    def _invalidate(self, *slots: int) -> None:
        """Invalidate these states, and all that were derived from them in the old version."""
        stack = list(slots)
        while stack:
            if not (slot := stack.pop()) or not self.state(slot):
                continue
            node = self.was(slot)
            if type(node) is OpNode:
                stack += node.regions
                stack += [node.next] if node.next else self._exits(slot)
            else:
                stack += [node.first] if type(node) is BlockNode else members(self.was, slot)
            self.changes[slot] = None

    def _exits(self, op: int) -> Iterator[int]:
        """The blocks or region whose origin was this op, if it ended its block."""
        block = self.was(op).parent
        if block and not self.was(op).next:
            region = self.was(block).parent
            if graph := lookup(self.states, region):
                yield from graph.dominated.get(block, ())
            owner = self.was(self.was(region).parent)
            if owner.head.name == "scf.while" and region == owner.regions[0]:
                yield from owner.regions[1:]


def _place(block: Any) -> tuple[int, int, int]:
    return block.parent, block.previous, block.next
