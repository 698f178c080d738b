"""Listings and diffs of trees.

A node cannot serve as a line's key: an edit below it rebuilds it, and it may be shared. The keys
are kept in a parallel tree of entries, one per line, which `diff` updates for each rewrite.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, count, zip_longest
from operator import is_not
from typing import Any, TypeAlias

from ...ir.core.errors import IRError
from ...ir.core.history import Step
from ...ir.tree.cursor import Cursor
from ...ir.tree.shapes import is_node
from .hunks import Hunk, Key, Line, common_prefix, longest_increasing
from .tree_text import WIDTH, branches, heading, one_line

_CYCLE_CHECK = 0xFFF


class Entry:
    """One line. `below` has the entries nested under it, and is filled on first use."""

    __slots__ = ("below", "is_small", "label", "line", "value")

    def __init__(self, key: Key, depth: int, label: str, value: Any, text: str | None) -> None:
        self.value = value
        self.label = label
        self.is_small = text is not None
        self.line = Line(key, depth, label + (heading(value) if text is None else text))
        self.below: list[Entry] | None = None


Pair: TypeAlias = "tuple[Entry | None, Entry | None, Entry | None, Entry | None]"
"""(old entry, new entry, new parent, previous sibling). Any of them may be None."""


class TreeLines:
    def __init__(self) -> None:
        self._keys = count()
        self._listed: dict[Step, Entry] = {}
        self._large: dict[int, Any] = {}
        """The ancestors of the latest edit that are known not to fit on one line, by id."""

    def listing(self, place: Cursor) -> list[Line]:
        step = place.ir_version.step
        if step not in self._listed:
            self._listed[step] = self._entry(0, "", place.root)
        return list(self._lines(self._listed[step]))

    def diff(self, before: Cursor, after: Cursor) -> list[Hunk]:
        old = self._listed.pop(before.ir_version.step, None)
        if old is not None:
            new = self._listed[after.ir_version.step] = self._entry(0, "", self._root(after))
        else:
            before, after = _enclosing(before, after)
            depth, label = after.ir_path[2], _label(after)
            old, new = (self._entry(depth, label, place.node) for place in (before, after))
        return self._compare(old, new)

    def _root(self, place: Cursor) -> Any:
        """Return the root. Ancestors of a large subtree are marked large without printing them."""
        self._large, is_large = {}, False
        while (frame := place.ir_frame) is not None:
            place = place.ir_up()
            is_large = (is_large and not frame.shape.is_custom) or one_line(place.node) is None
            if is_large:
                self._large[id(place.node)] = place.node
        return place.node

    def _compare(self, old: Entry, new: Entry) -> list[Hunk]:
        """The hunks from `old` to `new`. Unchanged entries of `old` are reused in `new`."""
        hunks: list[Hunk] = []
        stack: list[Iterator[Pair]] = [iter([(old, new, None, None)])]
        while stack:
            pair = next(stack[-1], None)
            if pair is None:
                stack.pop()
                continue
            was, now, parent, above = pair
            if was and now and (was.value is now.value or was.is_small == now.is_small):
                if was.value is now.value:
                    now.below = was.below
                elif not now.is_small:
                    _check_for_cycle(now)
                    stack.append(self._pairs(was, now))
                if was.line.text == now.line.text:
                    now.line = was.line
                    continue
                removed, added = [was.line], [now.line]
            else:
                removed, added = list(self._lines(was)), list(self._lines(now))
            _extend(hunks, Hunk(_key_above(parent, above), removed, added))
        return hunks

    def _pairs(self, old: Entry, new: Entry) -> Iterator[Pair]:
        """Pair the old and new children: by identity or text if possible, or else by position."""
        was = self._below(old)
        labels, values = branches(new.value)
        before = [entry.value for entry in was]
        start = end = 0
        if [entry.label for entry in was[: len(labels)]] == labels[: len(was)]:
            start = common_prefix(before, values, is_not)
            if len(was) == len(values) or not any(labels):
                end = common_prefix(before[start:][::-1], values[start:][::-1], is_not)
        old_end, new_end = len(was) - end, len(values) - end
        depth = new.line.depth + 1
        made = (self._entry(depth, labels[at], values[at]) for at in range(start, new_end))
        now = new.below = [*was[:start], *made, *was[old_end:]]
        places = {id(values[at]): at for at in range(start, new_end) if not now[at].is_small}
        texts = {now[at].line.text: at for at in range(start, new_end) if now[at].is_small}
        found = (
            (at, texts.get(was[at].line.text) if was[at].is_small else places.get(id(before[at])))
            for at in range(start, old_end)
        )
        common = longest_increasing([(at, place) for at, place in found if place is not None])
        above = now[start - 1] if start else None
        old_at = new_at = start
        for old_to, new_to in [*common, (old_end, new_end)]:
            between = zip_longest(was[old_at:old_to], now[new_at:new_to])
            matched = [(was[old_to], now[new_to])] if old_to < old_end else []
            for left, right in chain(between, matched):
                yield left, right, new, above
                above = right or above
            old_at, new_at = old_to + 1, new_to + 1

    def _entry(self, depth: int, label: str, value: Any) -> Entry:
        text = None if id(value) in self._large else one_line(value)
        return Entry(next(self._keys), depth, label, value, text)

    def _below(self, entry: Entry) -> list[Entry]:
        if entry.below is None:
            found = () if entry.is_small else zip(*branches(entry.value))
            entry.below = [self._entry(entry.line.depth + 1, *branch) for branch in found]
        return entry.below

    def _lines(self, top: Entry | None) -> Iterator[Line]:
        pending = [top] if top else []
        while pending:
            entry = pending.pop()
            yield entry.line
            _check_for_cycle(entry)
            pending += reversed(self._below(entry))


def _key_above(parent: Entry | None, above: Entry | None) -> Key | None:
    while above and above.below:
        above = above.below[-1]
    entry = above or parent
    return entry.line.key if entry else None


def _extend(hunks: list[Hunk], hunk: Hunk) -> None:
    """Append a hunk, or merge it into the last one if they are adjacent."""
    last = hunks[-1] if hunks else None
    if last and hunk.after == (last.added[-1].key if last.added else last.after):
        last.removed.extend(hunk.removed)
        last.added.extend(hunk.added)
    else:
        hunks.append(hunk)


def _check_for_cycle(entry: Entry) -> None:
    """Raise if this node contains itself. To keep it cheap, only every 4,096th level is checked."""
    if entry.line.depth & _CYCLE_CHECK != _CYCLE_CHECK or entry.is_small:
        return
    seen: dict[int, Any] = {}
    pending = branches(entry.value)[1]
    while pending and len(seen) < _CYCLE_CHECK:
        value = pending.pop()
        if value is entry.value:
            raise IRError(
                f"the tree has a cycle: a {type(value).__name__} contains itself. "
                "Give the field that points back up `metadata=stratagem.ir.DATA`"
            )
        if id(value) not in seen and one_line(value) is None:
            seen[id(value)] = value
            pending += branches(value)[1]


def _enclosing(before: Cursor, after: Cursor) -> tuple[Cursor, Cursor]:
    """The lowest place that contains all the edits and has its own line, in both versions."""
    top = before.ir_path
    for step in after.ir_version.step.back_to(before.ir_version.step):
        path = step.where
        while path is not top:
            path, top = (path[0], top) if path[2] > top[2] else (path, top[0])
    while before.ir_path[2] > top[2]:
        before = before.ir_up()
    while after.ir_path[2] > top[2]:
        after = after.ir_up()
    while before.ir_frame is not None and (_is_inline(before) or _is_inline(after)):
        before, after = before.ir_up(), after.ir_up()
    return before, after


def _is_inline(place: Cursor) -> bool:
    """Whether this node is printed on its parent's line: in a heading, or in a small subtree."""
    frame = place.ir_frame
    assert frame is not None
    if one_line(place.node) is None:
        return False
    if frame.shape.is_node and not is_node(place.node):
        return True
    return len(frame.parts) < WIDTH and one_line(place.ir_up().node) is not None


def _label(place: Cursor) -> str:
    frame = place.ir_frame
    if frame is None or frame.shape.is_custom:
        return ""
    label = frame.shape.label(frame.value, place.ir_path[1])
    if frame.shape.is_node:
        return f"{label[1:]}: "
    return f"{label[1:-1]}: " if hasattr(frame.value, "keys") else ""
