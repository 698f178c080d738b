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
from ...ir.core.subsequences import longest_increasing
from ...ir.tree.cursor import Cursor
from ...ir.tree.frames import Frame
from ...ir.tree.paths import SpliceStep
from ...ir.tree.shapes import Shapes
from .hunks import Differ, Hunk, Key, Line, common_prefix
from .tree_text import WIDTH, TreeText

_MAX_REPEATS = 2000
"""How many lines of a listing or a diff may repeat shared subtrees. After that, each is a line."""
_MAX_CYCLE = 4096


class Entry:
    """One line. `below` has the entries nested under it, and is filled on first use."""

    __slots__ = ("below", "is_small", "label", "line", "value")

    def __init__(
        self, key: Key, depth: int, label: str, value: Any, text: str, is_small: bool
    ) -> None:
        self.value = value
        self.label = label
        self.is_small = is_small
        self.line = Line(key, depth, label + text)
        self.below: list[Entry] | None = None


class Repeats:
    """Counts the lines that repeat a shared subtree: `n` nodes can be in `2**n` places."""

    def __init__(self, text: TreeText) -> None:
        self._text = text
        self._seen: dict[int, Any] = {}
        self._count = 0
        self._texts: dict[int, tuple[Any, str | None]] = {}

    def one_line(self, value: Any) -> str | None:
        """`one_line`, computed once for a shared subtree."""
        if id(value) not in self._texts:
            self._texts[id(value)] = value, self._text.one_line(value)
        return self._texts[id(value)][1]

    def is_excessive(self, value: Any) -> bool:
        if id(value) not in self._seen:
            self._seen[id(value)] = value
            return False
        if self._count <= _MAX_REPEATS:
            self._count += len(self._text.branches(value)[1])
            if self._count > _MAX_REPEATS:
                _check_for_cycle(value, self._text)
        return self._count > _MAX_REPEATS


Pair: TypeAlias = "tuple[Entry | None, Entry | None, Entry | None, Entry | None]"
"""(old entry, new entry, new parent, previous sibling). Any of them may be None."""


class TreeLines(Differ):
    def __init__(self, shapes: Shapes) -> None:
        self._text = TreeText(shapes)
        self._keys = count()
        self._listed: dict[Step, Entry] = {}
        self._large: dict[int, Any] = {}
        """The ancestors of the latest edit that are known not to fit on one line, by id."""

    def listing(self, place: Cursor) -> list[Line]:
        step = place.ir_version.step
        if step not in self._listed:
            self._listed = {step: self._entry(0, "", place.ir_top().node, Repeats(self._text))}
        return list(self._lines(self._listed[step], Repeats(self._text)))

    def diff(self, before: Cursor, after: Cursor) -> list[Hunk]:
        old = self._listed.pop(before.ir_version.step, None)
        if old is not None:
            if (hunks := self._diff_item(old, before, after)) is not None:
                self._listed[after.ir_version.step] = old
                return hunks
            new = self._entry(0, "", self._ancestor(after, 0), Repeats(self._text))
            self._listed[after.ir_version.step] = new
        elif (
            type(step := after.ir_version.step) is SpliceStep
            and step.previous is before.ir_version.step
        ):
            return [self._splice(step, before, after)]
        else:
            before, after = _enclosing(before, after, self._text)
            depth, label = after.ir_path[2], _label(after.ir_frame, after.ir_path[1], self._text)
            old, new = (
                self._entry(depth, label, it.node, Repeats(self._text)) for it in (before, after)
            )
        return self._compare(old, new)

    def _diff_item(self, top: Entry, before: Cursor, after: Cursor) -> list[Hunk] | None:
        """Update `top` in place, if all the edits are in one item of a long container.

        Rebuilding the container, and comparing its other items, would cost as much as its length.
        """
        if not _item_depth(before, self._text):
            return None
        after = _enclosing(before, after, self._text)[1]
        depth = _item_depth(after, self._text)
        way = self._way(top, after)[:depth]
        if not depth or len(way) < depth:
            return None
        parent, index = way[-1]
        items = parent.below or []
        old, value = items[index], self._ancestor(after, depth)
        items[index] = self._entry(depth, old.label, value, Repeats(self._text))
        for entry, _ in way:
            entry.value = object()  # it is out of date, so it must be identical to no later one
        return self._compare(old, items[index], parent, items[index - 1] if index else None)

    def _splice(self, step: SpliceStep, before: Cursor, after: Cursor) -> Hunk:
        """Only the items that came and went, however short or long their sequence is."""

        def lines(nodes: list[Any]) -> list[Line]:
            repeats = Repeats(self._text)
            entries = [self._entry(step.where[2], "", node, repeats) for node in nodes]
            return [line for entry in entries for line in self._lines(entry, repeats)]

        old = [before.node] if step.removed and not step.is_kept else []
        made = before.ir_spliced(after) or ()
        new = [it.node for it in made if not (step.is_kept and it.ir_path[1] == step.landing[1])]
        return Hunk(None, lines(old), lines(new))

    def locate(self, place: Cursor) -> Key | None:
        entry = self._listed[place.ir_version.step]
        for parent, index in self._way(entry, place)[-1:]:
            entry = (parent.below or [])[index]
        return entry.line.key

    def _way(self, entry: Entry, place: Cursor) -> list[tuple[Entry, int]]:
        """The way down to a place, as far as it has lines: each entry, and which child is next."""
        frames, frame, path = [], place.ir_frame, place.ir_path
        while frame is not None:
            frames.append((frame, path[1]))
            frame, path = frame.above, path[0]
        way = []
        for frame, index in reversed(frames):
            below = entry.below or []
            if self._text.shapes.is_node(frame.value) and not frame.shape.is_custom:
                label = _label(frame, index, self._text)
                index = next((at for at, it in enumerate(below) if it.label == label), len(below))
            if index >= len(below):
                break
            way.append((entry, index))
            entry = below[index]
        return way

    def _ancestor(self, place: Cursor, depth: int) -> Any:
        """The value at a depth. Those above a large subtree are marked large without printing."""
        self._large, is_large = {}, False
        while (frame := place.ir_frame) is not None and place.ir_path[2] > depth:
            place = place.ir_up()
            is_large = (is_large and not frame.shape.is_custom) or self._text.one_line(
                place.node
            ) is None
            if is_large:
                self._large[id(place.node)] = place.node
        return place.node

    def _compare(
        self, old: Entry, new: Entry, parent: Entry | None = None, above: Entry | None = None
    ) -> list[Hunk]:
        """The hunks from `old` to `new`. Unchanged entries of `old` are reused in `new`."""
        hunks: list[Hunk] = []
        in_old, in_new = Repeats(self._text), Repeats(self._text)
        stack: list[Iterator[Pair]] = [iter([(old, new, parent, above)])]
        while stack:
            pair = next(stack[-1], None)
            if pair is None:
                stack.pop()
                continue
            was, now, parent, above = pair
            if was and now and (was.value is now.value or was.is_small == now.is_small):
                if was.value is now.value:
                    now.below, now.is_small = was.below, was.is_small
                    now.line = now.line._replace(text=now.label + was.line.text[len(was.label) :])
                elif not now.is_small:
                    stack.append(self._pairs(self._below(was, in_old), now, in_new))
                if was.line.text == now.line.text:
                    now.line = was.line
                    continue
                removed, added = [was.line], [now.line]
            else:
                removed, added = list(self._lines(was, in_old)), list(self._lines(now, in_new))
            _extend(hunks, Hunk(_key_above(parent, above), removed, added))
        return hunks

    def _pairs(self, was: list[Entry], new: Entry, repeats: Repeats) -> Iterator[Pair]:
        """Pair the old and new children: by identity or text if possible, or else by position."""
        labels, values = self._text.branches(new.value)
        before = [entry.value for entry in was]
        start = end = 0
        if [entry.label for entry in was[: len(labels)]] == labels[: len(was)]:
            start = common_prefix(before, values, is_not)
            if len(was) == len(values) or not any(labels):
                end = common_prefix(before[start:][::-1], values[start:][::-1], is_not)
        old_end, new_end = len(was) - end, len(values) - end
        depth = new.line.depth + 1
        made = (self._entry(depth, labels[at], values[at], repeats) for at in range(start, new_end))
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

    def _entry(self, depth: int, label: str, value: Any, repeats: Repeats) -> Entry:
        text = None if id(value) in self._large else repeats.one_line(value)
        if text is None and repeats.is_excessive(value):
            text = f"{self._text.heading(value)} ... (shared)"
        line = self._text.heading(value) if text is None else text
        return Entry(next(self._keys), depth, label, value, line, is_small=text is not None)

    def _below(self, entry: Entry, repeats: Repeats) -> list[Entry]:
        if entry.below is None:
            found = () if entry.is_small else zip(*self._text.branches(entry.value))
            entry.below = [self._entry(entry.line.depth + 1, *each, repeats) for each in found]
        return entry.below

    def _lines(self, top: Entry | None, repeats: Repeats) -> Iterator[Line]:
        pending = [top] if top else []
        while pending:
            entry = pending.pop()
            yield entry.line
            pending += reversed(self._below(entry, repeats))


def outline_text(tree: Any) -> str:
    """The outline of a tree. Indentation is capped, or its length would be quadratic in depth."""
    top = Cursor(tree)
    lines = TreeLines(top.ir_shapes).listing(top)
    return "\n".join("  " * min(line.depth, 60) + line.text for line in lines)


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


def _check_for_cycle(node: Any, text: TreeText) -> None:
    seen: dict[int, Any] = {}
    pending = text.branches(node)[1]
    while pending and len(seen) < _MAX_CYCLE:
        value = pending.pop()
        if value is node:
            raise IRError(
                f"the tree has a cycle: a {type(value).__name__} contains itself. "
                "Give the field that points back up `metadata=stratagem.ir.DATA`"
            )
        if id(value) not in seen and text.one_line(value) is None:
            seen[id(value)] = value
            pending += text.branches(value)[1]


def _enclosing(before: Cursor, after: Cursor, text: TreeText) -> tuple[Cursor, Cursor]:
    """The lowest place that contains all the edits and has its own line, in both versions."""
    top = before.ir_path
    for step in after.ir_version.step.back_to(before.ir_version.step):
        path = step.where[0] if type(step) is SpliceStep else step.where
        while path is not top:
            path, top = (path[0], top) if path[2] > top[2] else (path, top[0])
    while before.ir_path[2] > top[2]:
        before = before.ir_up()
    while after.ir_path[2] > top[2]:
        after = after.ir_up()
    while before.ir_frame is not None and (_is_inline(before, text) or _is_inline(after, text)):
        before, after = before.ir_up(), after.ir_up()
    return before, after


def _is_inline(place: Cursor, text: TreeText) -> bool:
    """Whether this node is printed on its parent's line: in a heading, or in a small subtree."""
    frame = place.ir_frame
    assert frame is not None
    if text.one_line(place.node) is None:
        return False
    if text.shapes.is_node(frame.value) and not text.shapes.is_node(place.node):
        return True
    return len(frame.parts) < WIDTH and text.one_line(place.ir_up().node) is not None


def _item_depth(place: Cursor, text: TreeText) -> int:
    """The depth of the nearest item of a long container that the place is in, or else 0.

    It is 0 too if a constructor above the item may simplify, and so change other lines.
    """
    frame, depth, found = place.ir_frame, place.ir_path[2], 0
    while frame is not None:
        if frame.shape.is_custom:
            found = 0
        elif not found and len(frame.parts) >= WIDTH and not text.shapes.is_node(frame.value):
            found = depth
        frame, depth = frame.above, depth - 1
    return found


def _label(frame: Frame | None, index: int, text: TreeText) -> str:
    if frame is None or frame.shape.is_custom:
        return ""
    label = frame.shape.label(frame.value, index)
    if text.shapes.is_node(frame.value):
        return f"{label[1:]}: "
    return f"{label[1:-1]}: " if hasattr(frame.value, "keys") else ""
