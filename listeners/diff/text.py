"""Listings and diffs for an IR that provides only `Handle.ir_text`."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import count

from ...ir.core.handle import Handle
from ...ir.core.history import Step
from .hunks import Hunk, Line, clip, common_prefix, shortened


class TextLines:
    """Prints each version in full, and compares the lines."""

    def __init__(self) -> None:
        self._keys = count()
        self._latest: tuple[Step, list[Line]] | None = None

    def listing(self, place: Handle) -> list[Line]:
        step = place.ir_version.step
        if self._latest is None or self._latest[0] is not step:
            self._latest = step, [self._line(text) for text in place.ir_text().splitlines()]
        return list(self._latest[1])

    def diff(self, before: Handle, after: Handle, limit: int | None) -> list[Hunk]:
        old, new = self.listing(before), self.listing(after)
        was, now = ([line[1:] for line in lines] for lines in (old, new))
        # difflib does not match lines that occur often, so it gets only the part that differs.
        start = common_prefix(was, now)
        end = common_prefix(was[start:][::-1], now[start:][::-1])
        matcher = SequenceMatcher(None, was[start : len(was) - end], now[start : len(now) - end])
        hunks, lines = [], old[:start]
        for tag, i, i_end, j, j_end in matcher.get_opcodes():
            removed, added = old[start + i : start + i_end], new[start + j : start + j_end]
            if tag != "equal":
                hunks.append(Hunk(lines[-1].key if lines else None, removed, added))
            lines += removed if tag == "equal" else added
        self._latest = after.ir_version.step, lines + old[len(old) - end :]
        return shortened(hunks, limit)

    def _line(self, text: str) -> Line:
        depth = (len(text) - len(text.lstrip(" "))) // 2
        return Line(next(self._keys), depth, clip(text[2 * depth :]))
