"""Every version of a listing in one list, with each line stored once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import define

from ..diff import Hunk, Line

NEVER = 2**30


@define(eq=False)
class _Strand:
    depth: int
    text: str
    born: int
    died: int = NEVER
    next: _Strand | None = None


class Weave:
    """All the lines that ever were, in an order that agrees with every version.

    The listing at a time is the lines with `born <= time < died`, so the page reaches any step
    without replaying those before it. Entry `n` of a report makes its changes at time `2 * n`.
    What happened unheard before it has the odd time between.
    """

    def __init__(self) -> None:
        self._head = _Strand(0, "", 0, 0)
        self._living: dict[int | str, _Strand] = {}

    def apply(self, hunks: Iterable[Hunk], time: int) -> None:
        for after, removed, added in hunks:
            for line in removed:
                self._living.pop(line.key).died = time
            self._insert(self._head if after is None else self._living[after], added, time)

    def become(self, listing: Sequence[Line], time: int) -> None:
        """Go to any listing. Lines that keep their key, their text and their order are shared."""
        order = {strand: index for index, strand in enumerate(self._strands())}
        old, self._living = self._living, {}
        last = self._head
        for line in listing:
            kept = old.get(line.key)
            if kept and (kept.depth, kept.text) == line[1:] and order[kept] > order.get(last, -1):
                last = self._living[line.key] = old.pop(line.key)
            else:
                position = order.get(last, -1)
                last = self._insert(last, [line], time)
                order[last] = position
        for strand in old.values():
            strand.died = time

    def columns(self) -> dict[str, list[Any]]:
        """Like values lie together, which compresses well."""
        strands = list(self._strands())
        names = "depth", "text", "born", "died"
        return {name: [getattr(strand, name) for strand in strands] for name in names}

    def _insert(self, last: _Strand, lines: Iterable[Line], time: int) -> _Strand:
        for key, depth, text in lines:
            last.next = self._living[key] = _Strand(depth, text, time, next=last.next)
            last = last.next
        return last

    def _strands(self) -> Iterator[_Strand]:
        strand = self._head.next
        while strand:
            yield strand
            strand = strand.next
