"""Tracking what an op's syntax reads of its body, so that most edits there leave its text alone.

Syntax asks which op ends a block. A `ReadTracker` would count that as reading the block's first op
and the terminator's operands too, which edits change all the time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...ir.mlir.store.lens import Lens
from ...ir.mlir.store.miss_cache import MissCache, ReadTracker
from ...ir.mlir.store.nodes import BlockNode, OpNode
from ...ir.mlir.store.version import Program


class LayoutReads(MissCache):
    """Its `misses` are the ops whose layouts are still right, after edits to other ops."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.ends: defaultdict[int, set[int]] = defaultdict(set)
        """For a block or a terminator, the ops that have read its `_end`."""

    def view(self, op: int) -> Program:
        """The version to print `op` from."""
        return _Outline(ReadTracker(self.version, self, op), self.ends)

    def advance(self, program: Program, touched: set[int]) -> None:
        """Move to a version in which only ops without regions have come, changed or gone."""
        for slot in self.ends.keys() & touched:
            if _end(self.version.node(slot)) != _end(program.node(slot)):
                self.misses -= self.ends.pop(slot)
        self.follow(program)


def _end(node: object) -> object:
    """A block's last op, or an op's head. A tombstone has neither."""
    return getattr(node, "last", None), getattr(node, "head", None)


class _Outline(Lens):
    """It tells the tracker of a block or a terminator only if `first` or `operands` is read."""

    __slots__ = ("ends", "tracker")

    def __init__(self, tracker: ReadTracker, ends: defaultdict[int, set[int]]) -> None:
        super().__init__(tracker)
        self.tracker, self.ends = tracker, ends

    def links(self, slot: int) -> Any:
        if type(node := self.tracker.inner.node(slot)) is not BlockNode:
            return self.tracker.links(slot)
        self.ends[slot].add(self.tracker.reader)
        return _Block(node, lambda: self.tracker.links(slot))

    def content(self, slot: int) -> Any:
        node = self.tracker.inner.node(slot)
        if type(node) is not OpNode or node.next or node.regions:
            return self.tracker.content(slot)
        self.ends[slot].add(self.tracker.reader)
        terminator: Any = node.copy()
        terminator.operands = _Operands(lambda: self.tracker.content(slot))
        return terminator


class _Block:
    def __init__(self, node: BlockNode, tracked: Callable[[], BlockNode]) -> None:
        self._node, self._tracked = node, tracked

    def __getattr__(self, field: str) -> Any:
        return getattr(self._tracked() if field == "first" else self._node, field)


class _Operands(Sequence[int]):
    def __init__(self, tracked: Callable[[], OpNode]) -> None:
        self._tracked = tracked

    def __len__(self) -> int:
        return len(self._tracked().operands)

    def __getitem__(self, index: Any) -> Any:
        return self._tracked().operands[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self._tracked().operands)

    def __eq__(self, other: object) -> bool:
        return self._tracked().operands == other
