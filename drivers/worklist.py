"""The ops that a driver has yet to look at."""

from __future__ import annotations

from collections.abc import Iterator

from ..ir.ssa.nodes import OpNode, Tombstone, ValueNode
from ..ir.ssa.op import Op
from ..ir.ssa.traverse import heir, is_inside, nested_ops
from ..ir.ssa.version import Program

_FEW = 8


class Worklist:
    """A stack of slots without duplicates. It starts with `scope` and all in it, in order."""

    __slots__ = ("is_whole", "queued", "scope", "stack", "version")

    def __init__(self, scope: Op, post_order: bool) -> None:
        self.version = scope._version
        self.scope = scope._slot
        self.is_whole = scope.parent is None
        self.stack = nested_ops(self.version.node, self.scope, post_order)[::-1]
        self.queued = set(self.stack)

    def __iter__(self) -> Iterator[int]:
        """The slots, some of which may hold tombstones by now."""
        stack, queued = self.stack, self.queued
        while stack:
            queued.remove(slot := stack.pop())
            if self.is_whole or self._is_in_scope(slot):
                yield slot

    def _is_in_scope(self, slot: int) -> bool:
        get = self.version.node
        return type(get(slot)) is OpNode and is_inside(get, slot, heir(get, self.scope))

    def add_neighbours(self, old: Program, new: Program) -> list[int]:
        """Bring back the ops to which the edits between two versions may have made a difference.

        Those are the ops made or changed, their users, and the producers
        that have lost a user, with their last user if only one is left. It returns the ops of
        `old` that no longer branch where they did.
        """
        self.version, get, found = new, new.node, []
        branches: list[int] = []
        steps = (new.step,) if new.step.previous is old.step else new.step.back_to(old.step)
        for step in steps:
            for kind, slot in step.where[0]:
                node = get(slot)
                if type(node) is OpNode:
                    found.append(slot)
                    if kind == "modify" and len(node.users) <= _FEW:
                        found += node.users
                if kind in ("modify", "erase") and slot < old.size:
                    was = old.node(slot)
                    if was.successors and was.successors != getattr(node, "successors", ()):
                        branches.append(slot)
                    for operand in was.operands:
                        source = get(operand)
                        if type(source) is not Tombstone and len(source.users) < 2:
                            found.append(source.owner if type(source) is ValueNode else operand)
                            found += source.users
        queued, stack = self.queued, self.stack
        for slot in reversed(found):
            if slot not in queued:
                queued.add(slot)
                stack.append(slot)
        return branches
