"""Remembering at which ops no rule applies, so that they need not be tried again.

Rules are pure, so a rule that failed at an op fails again until something that it read changes.
`normalize`, `greedy` and `canonicalize` all find that out with the two classes here.
"""

from __future__ import annotations

from collections import defaultdict
from operator import attrgetter
from typing import Any, Protocol, TypeAlias

from .lens import Lens
from .nodes import BlockNode, OpNode, RegionNode, ValueNode
from .table import lookup
from .version import Program

_Readers: TypeAlias = defaultdict[int, list[int]]
"""For each slot, the ops whose rules have read it."""

_OP_CONTENT = "head operands regions successors name location"
_ASPECTS = {
    kind: [attrgetter("born", *fields.split()) for fields in aspects]
    for kind, aspects in {
        OpNode: (_OP_CONTENT, "parent previous next order", "users"),
        ValueNode: ("type owner index name", "owner", "users"),
        BlockNode: ("arguments name", "parent previous next order first last", "users"),
        RegionNode: ("", "parent first last", ""),
    }.items()
}
"""For each kind of node, the fields that may be read through `content`, `links` and `uses`."""


class AnalysisReaders(Protocol):
    """The ops whose rules have read the results of an analysis, rather than the nodes under it."""

    def follow(self, new: Program) -> list[int]:
        """Move to another version. Return the ops for which the results may differ there."""


class MissCache:
    """The ops where rules have failed, and what those rules read, in one version."""

    __slots__ = (
        "analyses",
        "content",
        "everything",
        "links",
        "misses",
        "uses",
        "version",
        "watched",
        "whole",
    )

    def __init__(self, version: Program) -> None:
        self.version = version
        self.misses: set[int] = set()
        """The ops with nothing to do. A driver adds to it, and `follow` removes from it."""
        self.content: _Readers = defaultdict(list)
        self.links: _Readers = defaultdict(list)
        self.uses: _Readers = defaultdict(list)
        self.whole: _Readers = defaultdict(list)
        self.everything: list[int] = []
        """The ops whose rules bypassed the tracker, and so may have read any node."""
        self.analyses: dict[str, AnalysisReaders] = {}
        self.watched: set[int] = set()
        """The slots to check on every write. The content of an op changes only with an event."""

    def follow(self, new: Program) -> list[int]:
        """Move to any other version of the program. Return the ops that must be tried again."""
        old, self.version = self.version, new
        if new.labels is not old.labels:
            self.misses.clear()
        mine: Any = old.step
        theirs: Any = new.step
        if mine is theirs:
            return []
        content, stale = self.content, self.everything
        self.everything = []
        if self.analyses:
            for readers in self.analyses.values():
                stale += readers.follow(new.plain())
        while mine is not theirs:
            if mine.count > theirs.count:
                (events, written), mine = mine.where, mine.previous
            else:
                (events, written), theirs = theirs.where, theirs.previous
            for kind, slot in events:
                stale.append(slot)
                # An op is also "modified" when it moves or its blocks change.
                if slot in content and (kind != "modify" or not _same_content(slot, old, new)):
                    stale += content.pop(slot)
            for slot in self.watched.intersection(written):
                stale += self._readers_of_change(slot, old, new)
        self.misses.difference_update(stale)
        return stale

    def _readers_of_change(self, slot: int, old: Program, new: Program) -> list[int]:
        before, after = lookup(old.table, slot), lookup(new.table, slot)
        aspects = _ASPECTS.get(type(after)) if type(before) is type(after) else None
        found = self.whole.pop(slot, [])
        for n, readers in enumerate((self.content, self.links, self.uses)):
            if slot in readers and (not aspects or aspects[n](before) != aspects[n](after)):
                found += readers.pop(slot)
        return found


def _same_content(op: int, old: Program, new: Program) -> bool:
    before, after, content = lookup(old.table, op), lookup(new.table, op), _ASPECTS[OpNode][0]
    return type(before) is type(after) is OpNode and content(before) == content(after)


class ReadTracker(Lens):
    """A view of a version that records each read in a cache, on behalf of the op `reader`."""

    __slots__ = ("cache", "direct", "reader")

    def __init__(self, inner: Program, cache: MissCache, reader: int = 0) -> None:
        Lens.__init__(self, inner)
        self.cache, self.reader = cache, reader
        self.direct = inner.table if type(inner) is Program else None
        """The table, if no other lens lies between. Most reads of most rules then save a call."""

    def content(self, slot: int) -> Any:
        self.cache.content[slot].append(self.reader)
        table = self.direct
        node = table[slot >> 12][slot >> 6 & 63][slot & 63] if table else self.inner.content(slot)
        if type(node) is not OpNode:
            self.cache.watched.add(slot)
        return node

    def links(self, slot: int) -> Any:
        self._watch(self.cache.links, slot)
        return self.inner.links(slot)

    def uses(self, slot: int) -> Any:
        self._watch(self.cache.uses, slot)
        return self.inner.uses(slot)

    def node(self, slot: int) -> Any:
        self._watch(self.cache.whole, slot)
        return self.inner.node(slot)

    def _watch(self, readers: _Readers, slot: int) -> None:
        readers[slot].append(self.reader)
        self.cache.watched.add(slot)

    def plain(self) -> Program:
        self.cache.everything.append(self.reader)
        return self.inner.plain()


def untracked(version: Program) -> tuple[Program, list[tuple[MissCache, int]]]:
    """The version under all lenses, and the caches and readers that the caller must report to."""
    trackers = []
    while isinstance(version, Lens):
        if isinstance(version, ReadTracker):
            trackers.append((version.cache, version.reader))
        version = version.inner
    return version, trackers
