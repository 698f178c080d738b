"""The listener that collects the data of a report."""

from __future__ import annotations

import os
from typing import Any, Literal

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ..diff import Lines
from ..diff.escapes import unescape
from ..diff.source import Show, checked_show, describe
from ..saving import save
from ..statistics import Statistics
from .document import document
from .line_history import LineHistory


class Report(Statistics):
    """Collects each rewrite and the rules' statistics, and writes a self-contained HTML page.

    It can be attached to many runs. The same runs produce the same bytes, unless `times` is set.
    As with `Statistics`, the rules in `expected` are listed even if they are never tried.
    The page has the lines of `show(program)`, if it is given.
    """

    def __init__(
        self, *expected: Any, title: str = "Report", times: bool = False, show: Show | None = None
    ) -> None:
        super().__init__(*expected)
        self._title = title
        self._times = times
        self._show = checked_show(show)
        self._lines = Lines(show=self._show)
        self._history = LineHistory()
        self._latest: Handle | None = None
        self._prefix = self._strategy = ""
        self._paths = {"": 0}
        self._entries: list[tuple[str, str, int, str, bool]] = []

    def before_run(self, start: Handle) -> None:
        if not self._entries:
            self.start_program(start)

    def on_rewrite(self, rewrite: Rewrite) -> None:
        super().on_rewrite(rewrite)
        before = rewrite.before
        if self._latest is None:
            self.start_program(before)
        elif before.ir_version.step is not self._latest.ir_version.step:
            self._jump_to(before)
        hunks = self._lines.diff(rewrite)
        self._history.apply(hunks, 2 * len(self._entries))
        if not hunks and (place := rewrite.place.track(rewrite.after)):
            self._history.mark(self._lines.locate(place), len(self._entries))
        self._latest = rewrite.after
        path = self._prefix + (" / ".join(rewrite.within) or self._strategy)
        self._add("step", rewrite.rule, unescape(describe(rewrite.place)), path)

    def failed(self, message: object) -> None:
        """Add an error after the steps so far. `message` is an exception, a `Failure` or a text."""
        if hasattr(message, "explain"):
            message = message.explain()
        elif isinstance(message, BaseException):
            summary = f"{type(message).__name__}: {message}".removesuffix(": ")
            message = "\n".join([summary, *getattr(message, "__notes__", ())])
        self._add("error", "The run failed", str(message))

    def html(self) -> str:
        """The whole page, with the steps received so far."""
        data = {"title": self._title, "paths": list(self._paths), "entries": self._entries}
        lines = {"lines": self._history.columns(), "places": self._history.marks()}
        return document({**data, **lines, "rules": self._tallies()})

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the page. If that fails, an existing file is left as it was."""
        save(path, self.html().encode())

    def start_program(self, program: Handle | None, name: str = "Input") -> None:
        """Show `program` as a new input. Pass None before parsing, so a parse error shows none."""
        self._lines = Lines(show=self._show)
        self._jump_to(program)
        if program is not None:
            self._add("input", name, "")

    def start_stage(self, number: int, strategy: object) -> None:
        """Group the rewrites that follow under a numbered stage, such as `2. cse`."""
        self._prefix, self._strategy = f"{number}. ", str(strategy)

    def _jump_to(self, program: Handle | None) -> None:
        listing = [] if program is None else self._lines.listing(program)
        self._history.switch_to(listing, 2 * len(self._entries) - 1)
        self._latest = program

    def _add(
        self, kind: Literal["input", "step", "error"], name: str, detail: str, path: str = ""
    ) -> None:
        index = self._paths.setdefault(path, len(self._paths))
        self._entries.append((kind, name, index, detail, self._lines.reflows))

    def _tallies(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [
            {"name": name, "kept": it.kept, "matches": it.matches, "attempts": it.attempts}
            | ({"seconds": it.seconds} if self._times else {})
            for name, it in self.rules.items()
        ]
        return sorted(rows, key=lambda row: (-row["kept"], -row["attempts"], row["name"]))

    def __repr__(self) -> str:
        return f"<Report of {sum(entry[0] == 'step' for entry in self._entries)} steps>"
