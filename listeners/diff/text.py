"""Listings and diffs from text: for source code, users' IRs, and trees that print themselves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import count, islice
from operator import is_not
from typing import Any

from ...ir.core.handle import Handle
from ...ir.core.history import Step
from ...ir.tree.cursor import Cursor
from .hunks import Differ, Hunk, Key, Line, common_ends, hunks_between
from .source import Show, shown_text, source_text, statements
from .trees import outline_text


class TextLines(Differ):
    """Compares the lines of two versions.

    A version is a list of sections. Each is printed when it is first needed, and again only if it
    is replaced. By default the whole program is one section, whose text is `Handle.ir_text`.
    """

    def __init__(self) -> None:
        self._keys = count()
        self._step: Step | None = None
        self._sections: Sequence[Any] = ()
        self._printed: list[list[Line] | None] = []
        self._recent: list[Line] = []
        """The lines of the sections that were printed for the latest listing or diff."""

    def sections(self, place: Any) -> Sequence[Any]:
        return [place]

    def text(self, section: Any) -> str:
        return str(section.ir_text())

    def node_text(self, place: Any) -> str:
        return str(place.ir_subject)

    def listing(self, place: Handle) -> list[Line]:
        self._go_to(place)
        self._recent = self._lines(range(len(self._sections)))
        return list(self._recent)

    def diff(self, before: Handle, after: Handle) -> list[Hunk]:
        self._go_to(before)
        was, now = self._sections, self.sections(after)
        start, end = common_ends(was, now, is_not)
        earlier = (line for at in range(start)[::-1] for line in self._lines([at])[-1:])
        above = next((line.key for line in earlier), None)
        old = self._lines(range(start, len(was) - end))
        made = [self._print(section) for section in now[start : len(now) - end]]
        self._recent = _with_keys_of(old, [line for lines in made for line in lines])
        keyed = iter(self._recent)
        self._printed[start : len(was) - end] = [list(islice(keyed, len(it))) for it in made]
        self._step, self._sections = after.ir_version.step, now
        return list(hunks_between(above, old, self._recent))

    def locate(self, place: Handle) -> Key | None:
        """The text has no positions, so this is the first line that has the node's first line."""
        wanted = self.node_text(place).strip().partition("\n")[0]
        return next((line.key for line in self._recent if wanted in line.text), None)

    def _go_to(self, place: Handle) -> None:
        if self._step is not place.ir_version.step:
            self._step, self._sections = place.ir_version.step, self.sections(place)
            self._printed = [None] * len(self._sections)

    def _lines(self, indices: Iterable[int]) -> list[Line]:
        found: list[Line] = []
        for at in indices:
            if (lines := self._printed[at]) is None:
                lines = self._printed[at] = self._print(self._sections[at])
            found += lines
        return found

    def _print(self, section: Any) -> list[Line]:
        texts = self.text(section).splitlines()
        depths = ((len(text) - len(text.lstrip(" "))) // 2 for text in texts)
        return [Line(next(self._keys), n, text[2 * n :]) for n, text in zip(depths, texts)]


def _with_keys_of(old: list[Line], new: list[Line]) -> list[Line]:
    """`new`, in which the lines that are also in `old` have their old keys."""
    was, now = ([line[1:] for line in lines] for lines in (old, new))
    # difflib does not match lines that occur often, so it gets only the part that differs.
    start, end = common_ends(was, now)
    matcher = SequenceMatcher(None, was[start : len(was) - end], now[start : len(now) - end])
    new[:start], new[len(new) - end :] = old[:start], old[len(old) - end :]
    for i, j, size in matcher.get_matching_blocks():
        new[start + j : start + j + size] = old[start + i : start + i + size]
    return new


class TermLines(TextLines):
    """For a tree with its own `__str__`, which may wrap and indent a subtree differently."""


class SourceLines(TextLines):
    """For a library's tree. A statement that its printer fails on is shown as an outline."""

    def __init__(self, printer: Show) -> None:
        super().__init__()
        self._printer = printer

    def sections(self, place: Cursor) -> Sequence[Any]:
        return statements(place.ir_top().node)

    def text(self, section: Any) -> str:
        text = source_text(section, self._printer)
        return outline_text(section) if text is None else text

    def node_text(self, place: Cursor) -> str:
        return source_text(place.node, self._printer) or ""


class ShownLines(TextLines):
    """For a user's `show`, which is given only whole programs."""

    def __init__(self, show: Show) -> None:
        super().__init__()
        self._show = show

    def text(self, section: Handle) -> str:
        text = shown_text(root := section.root, self._show)
        return outline_text(root) if text is None else text

    def locate(self, place: Handle) -> Key | None:
        return None
