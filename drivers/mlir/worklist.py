"""The ops that a driver has yet to visit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Any

from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.nodes import OpNode, Tombstone, ValueNode
from ...ir.mlir.store.operands import WIDE, substitutions
from ...ir.mlir.store.traverse import nested_ops, parent_op, replacement
from ...ir.mlir.store.version import Program

_FEW = 8
"""When an op changes, its users are revisited only if there are at most this many."""
_DEEP = 16
"""A nest is inlined from the outside once one edit has moved the ops of this many levels."""


class Worklist:
    """A stack of slots without duplicates, which skips the cached `misses`."""

    def __init__(self, scope: Op, post_order: bool, misses: set[int]) -> None:
        """Queue `scope` and every op nested in it, in order."""
        self.version = scope.ir_version
        self.scope = scope.ir_slot
        self.is_whole = scope.parent is None
        self.multi_block_regions: list[int] = []
        """The regions that had several blocks at the start."""
        ops = nested_ops(self.version.node, self.scope, post_order, self.multi_block_regions)
        self.count = len(ops)
        self.may_branch = bool(self.multi_block_regions)
        """Some region has several blocks, or has changed and so may have."""
        self.stack = [*dropwhile(misses.__contains__, ops)][::-1]
        self.queued = set(self.stack)
        self.inside = set() if self.is_whole else self.queued.copy()
        """Ops that are known to be in the scope."""
        self.misses = misses
        self.postponed: dict[int, None] = {}
        """Ops that are passed over until the stack is empty."""

    def __iter__(self) -> Iterator[int]:
        """The slots, some of which may hold tombstones by now."""
        stack, queued, misses, postponed = self.stack, self.queued, self.misses, self.postponed
        while stack:
            while stack:
                queued.remove(slot := stack.pop())
                if slot in misses or slot in postponed:
                    continue
                if self.is_whole or slot in self.inside or self._is_in_scope(slot):
                    yield slot
            stack += postponed
            queued.update(postponed)
            postponed.clear()

    @property
    def is_finished(self) -> bool:
        """Whether it is certain, without another walk, that every op is a cached miss."""
        return self.is_whole and not self.may_branch and self.count == len(self.misses)

    def _is_in_scope(self, slot: int) -> bool:
        """Follow parents up to the first op known to be in scope, and cache those on the way."""
        get, path = self.version.node, []
        if type(get(slot)) is not OpNode:
            return False
        while slot != self.scope and slot not in self.inside:
            path.append(slot)
            if not (slot := parent_op(get, slot)):
                return False
        self.inside.update(path)
        return True

    def _note_move(self, op: int) -> None:
        """An op is in a new block. If it has left the scope, so have the ops nested in it."""
        if self.inside:
            self.inside.discard(op)
            if not self._is_in_scope(op):
                self.inside.clear()

    def add_neighbours(self, old: Program, new: Program) -> list[int]:
        """Queue the ops that the edits between two versions may have affected.

        Those are the ops made or changed, their users, and the producers that have lost a user,
        with their last user if only one is left. It returns the ops of `old` that no longer branch
        where they did.
        """
        self.version, get = new, new.node
        found: list[int] = []
        branches: list[int] = []
        steps = (new.step,) if new.step.previous is old.step else new.step.back_to(old.step)
        for step in steps:
            for kind, slot in step.where[0]:
                if kind == "replace" or kind == "erase_block":  # each has other events too
                    continue
                node: Any = None if kind == "erase" else get(slot)
                if is_live := type(node) is OpNode:
                    found.append(slot)
                    if node.regions:
                        self.may_branch = True
                        if kind == "insert":  # it may have taken over another's blocks
                            self._note_move(slot)
                    if kind == "modify" and len(node.users) <= _FEW:
                        found += node.users
                if kind != "modify":
                    self.count += 1 if kind == "insert" else -1
                if slot >= old.size:
                    continue
                was = old.node(slot)
                if is_live and node.parent != was.parent:
                    self._note_move(slot)
                elif slot == self.scope and not is_live:
                    self.scope = replacement(get, slot)
                    self.inside.clear()
                if was.successors and not (is_live and node.successors == was.successors):
                    branches.append(slot)
                lost = was.operands
                if is_live and len(lost) > WIDE:
                    pairs = substitutions(lost, node.operands)
                    lost = lost if pairs is None else [value for value, _ in pairs]
                self._find_producers(lost, found)
        self.push(found)
        return branches

    def note_erased(self, was: OpNode, new: Program) -> None:
        """`add_neighbours`, for an edit that only erased an op without regions or successors."""
        self.version = new
        self.count -= 1
        if was.operands:
            self._find_producers(was.operands, found := list[int]())
            self.push(found)

    def _find_producers(self, values: Iterable[int], found: list[int]) -> None:
        for value in values:
            source = self.version.node(value)
            if type(source) is not Tombstone and len(source.users) < 2:
                found.append(source.owner if type(source) is ValueNode else value)
                if not source.users:
                    self.misses.discard(found[-1])  # it may be dead
                found += source.users

    def push(self, slots: list[int]) -> None:
        """Queue the slots that are not queued yet, so that the first is visited next."""
        for slot in reversed(slots):
            if slot not in self.queued:
                self.queued.add(slot)
                self.stack.append(slot)


class PostponingWorklist(Worklist):
    """Leaves until last the visits that would make the usual order quadratic.

    Those are further visits to a wide op, which each edit next to it asks for, and visits to the
    outer ops of a nest that is being inlined from the inside, where each level moves all the rest.
    """

    def __init__(self, scope: Op, post_order: bool, misses: set[int]) -> None:
        super().__init__(scope, post_order, misses)
        self.moves: dict[int, int] = {}
        self.levels: tuple[Program, set[int]] = self.version, set()
        """The latest version that moved ops, and how often each of those has moved in all."""

    def push(self, slots: list[int]) -> None:
        start = len(self.stack)
        super().push(slots)
        for slot in self.stack[start:]:
            node = self.version.node(slot)
            if type(node) is OpNode and (
                len(node.operands) + len(node.head.types) + len(node.successors) > WIDE
            ):
                self.postponed[slot] = None

    def _note_move(self, op: int) -> None:
        super()._note_move(op)
        self.moves[op] = self.moves.get(op, 0) + 1
        if self.levels[0] is not self.version:
            self.levels = self.version, set()
        self.levels[1].add(self.moves[op])
        if len(self.levels[1]) == _DEEP:  # the last to be postponed is the first to be visited
            while (op := parent_op(self.version.node, op)) and op not in self.postponed:
                self.postponed[op] = None
