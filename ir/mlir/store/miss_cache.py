"""Remembering where no rule applies, so that a driver need not ask again.

Rules are pure, so one that failed at an op fails again until something that it read has changed.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .nodes import BlockNode, OpNode, ValueNode
from .table import lookup
from .version import Program

ANYTHING = 0
"""What a rule has read once it goes behind the witness's back. Every edit changes it."""


class MissCache:
    """The ops that are `settled`, with nothing to do there, in the version last followed."""

    __slots__ = ("parts", "readers", "settled", "version")

    def __init__(self, version: Program) -> None:
        self.version = version
        self.settled: set[int] = set()
        self.readers: defaultdict[int, list[int]] = defaultdict(list)
        """The ops whose rules have read the content of each slot; for `~slot`, all of it."""
        self.parts: dict[int, Any] = {}
        """The nodes read that are not ops, as they were: they change with no event of their own."""

    def follow(self, new: Program) -> None:
        """Go to any other version of the program, and forget what may not hold there."""
        settled, readers, parts = self.settled, self.readers, self.parts
        if new.labels is not self.version.labels:
            settled.clear()
        mine: Any = self.version.step
        theirs: Any = new.step
        while mine is not theirs:
            if mine.count > theirs.count:
                (events, written), mine = mine.where, mine.previous
            else:
                (events, written), theirs = theirs.where, theirs.previous
            for _, slot in events:
                settled.discard(slot)
                if slot in readers:
                    settled.difference_update(readers.pop(slot))
            for slot in written:
                if ~slot in readers:
                    settled.difference_update(readers.pop(~slot))
                if slot in parts and not _is_alike(parts[slot], lookup(new.table, slot)):
                    settled.difference_update(readers.pop(slot, ()))
            if ANYTHING in readers:
                settled.difference_update(readers.pop(ANYTHING))
        self.version = new


class ReadTracker(Program):
    """A version that notes what the rules read of it, on behalf of the op `reader`."""

    __slots__ = ("inner", "parts", "reader", "readers")

    def __init__(self, inner: Program, verdicts: MissCache) -> None:
        self.inner, self.reader = inner, 0
        self.readers, self.parts = verdicts.readers, verdicts.parts
        self.step, self.labels, self.listeners = inner.step, inner.labels, inner.listeners
        self.size, self.preamble = inner.size, inner.preamble
        self.table = inner.plain().table  # a driver around this one does not see what is read here

    def content(self, slot: int) -> Any:
        self.readers[slot].append(self.reader)
        node = self.table[slot >> 12][slot >> 6 & 63][slot & 63]
        if type(node) is not OpNode:
            self.parts[slot] = node
        return node

    def node(self, slot: int) -> Any:
        self.readers[~slot].append(self.reader)
        return self.table[slot >> 12][slot >> 6 & 63][slot & 63]

    links = uses = node

    def but(self, labels: Any, listeners: Any) -> Any:
        return self.plain().but(labels, listeners)

    def plain(self) -> Program:
        self.readers[ANYTHING].append(self.reader)
        return self.inner.plain()


def _is_alike(old: Any, new: Any) -> bool:
    """Have two nodes that are not ops the same content?"""
    if type(old) is not type(new):
        return False
    if type(old) is ValueNode:
        return (old.type, old.owner, old.index) == (new.type, new.owner, new.index)
    return type(old) is not BlockNode or old.arguments == new.arguments
