"""Listings and diffs for an IR that provides only `Handle.ir_text`."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import count

from ...ir.core.handle import Handle
from ...ir.core.history import Step
from .hunks import Hunk, Line, clip, common_prefix, hunks_between


class TextLines:
    """Prints each version in full, and compares the lines."""

    def __init__(self) -> None:
        self._keys = count()
        self._latest: tuple[Step, list[Line]] | None = None

    def listing(self, place: Handle) -> list[Line]:
        step = place.ir_version.step
        if self._latest is None or self._latest[0] is not step:
            self._latest = step, [self._line(text) for text in place.ir_text().splitlines()]
        return self._latest[1]

    def diff(self, before: Handle, after: Handle) -> list[Hunk]:
        old, new = self.listing(before), self.listing(after)
        was, now = ([line[1:] for line in lines] for lines in (old, new))
        # difflib does not match lines that occur often, so it gets only the part that differs.
        start = common_prefix(was, now)
        end = common_prefix(was[start:][::-1], now[start:][::-1])
        matcher = SequenceMatcher(None, was[start : len(was) - end], now[start : len(now) - end])
        # Lines that are in both versions keep their keys.
        new[:start], new[len(new) - end :] = old[:start], old[len(old) - end :]
        for i, j, size in matcher.get_matching_blocks():
            new[start + j : start + j + size] = old[start + i : start + i + size]
        self._latest = after.ir_version.step, new
        return list(hunks_between(None, old, new))

    def _line(self, text: str) -> Line:
        depth = (len(text) - len(text.lstrip(" "))) // 2
        return Line(next(self._keys), depth, clip(text[2 * depth :]))
