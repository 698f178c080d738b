"""Every version of a listing in one list, with each line stored once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import define

from ..diff import Hunk, Line

NEVER = 2**30


@define(eq=False)
class _Node:
    depth: int
    text: str
    since: int
    until: int = NEVER
    next: _Node | None = None
    marks: tuple[int, ...] = ()


class LineHistory:
    """The lines of all versions, in an order that is consistent with each version.

    The listing at a time is the lines with `since <= time < until`, so the page reaches any step
    without replaying those before it. Entry `n` of a report makes its changes at time `2 * n`.
    Edits that the report did not receive get the odd time just before the next entry.
    """

    def __init__(self) -> None:
        self._head = _Node(0, "", 0, 0)
        self._current: dict[int | str | None, _Node] = {}

    def apply(self, hunks: Iterable[Hunk], time: int) -> None:
        for after, removed, added in hunks:
            for line in removed:
                self._current.pop(line.key).until = time
            self._insert(self._head if after is None else self._current[after], added, time)

    def switch_to(self, listing: Sequence[Line], time: int) -> None:
        """Switch to any listing. Lines that keep their key, text and order are stored once."""
        order = {node: index for index, node in enumerate(self._nodes())}
        old, self._current = self._current, {}
        last = self._head
        for line in listing:
            kept = old.get(line.key)
            if kept and (kept.depth, kept.text) == line[1:] and order[kept] > order.get(last, -1):
                last = self._current[line.key] = old.pop(line.key)
            else:
                position = order.get(last, -1)
                last = self._insert(last, [line], time)
                order[last] = position
        for node in old.values():
            node.until = time

    def mark(self, key: int | str | None, entry: int) -> None:
        """Note that an entry is about the current line with this key, if there is one."""
        if key in self._current:
            self._current[key].marks += (entry,)

    def marks(self) -> dict[int, int]:
        """For each entry that was marked, the index of its line in `columns`."""
        return {entry: index for index, node in enumerate(self._nodes()) for entry in node.marks}

    def columns(self) -> dict[str, list[Any]]:
        """The lines as one list per field, which compresses better than one record per line."""
        nodes = list(self._nodes())
        names = "depth", "text", "since", "until"
        return {name: [getattr(node, name) for node in nodes] for name in names}

    def _insert(self, last: _Node, lines: Iterable[Line], time: int) -> _Node:
        for key, depth, text in lines:
            last.next = self._current[key] = _Node(depth, text, time, next=last.next)
            last = last.next
        return last

    def _nodes(self) -> Iterator[_Node]:
        node = self._head.next
        while node:
            yield node
            node = node.next
