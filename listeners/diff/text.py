"""Listings and diffs from `Handle.ir_text`: for users' IRs, and trees that print themselves."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import count

from ...ir.core.handle import Handle
from ...ir.core.history import Step
from .hunks import Differ, Hunk, Key, Line, common_ends, hunks_between


class TextLines(Differ):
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
        old, new = self.listing(before), list(self.listing(after))
        was, now = ([line[1:] for line in lines] for lines in (old, new))
        # difflib does not match lines that occur often, so it gets only the part that differs.
        start, end = common_ends(was, now)
        matcher = SequenceMatcher(None, was[start : len(was) - end], now[start : len(now) - end])
        # Lines that are in both versions keep their keys.
        new[:start], new[len(new) - end :] = old[:start], old[len(old) - end :]
        for i, j, size in matcher.get_matching_blocks():
            new[start + j : start + j + size] = old[start + i : start + i + size]
        self._latest = after.ir_version.step, new
        return list(hunks_between(None, old, new))

    def locate(self, place: Handle) -> Key | None:
        """The text has no positions, so this is the first line that has the node's first line."""
        wanted = str(place.ir_subject).strip().partition("\n")[0]
        return next((line.key for line in self.listing(place) if wanted in line.text), None)

    def _line(self, text: str) -> Line:
        depth = (len(text) - len(text.lstrip(" "))) // 2
        return Line(next(self._keys), depth, text[2 * depth :])


class TermLines(TextLines):
    """For a tree with its own `__str__`, which may wrap and indent a subtree differently."""
