"""The listener that gathers a report."""

from __future__ import annotations

import os
from typing import Any, Literal

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ..diff import Lines
from ..saving import save
from ..statistics import Statistics
from .line_history import Weave


class Report(Statistics):
    """Gathers each rewrite and the rules' statistics, for one page that needs no other file.

    It may hear any number of runs. The same runs give the same bytes, unless `times` is set.
    As with `Statistics`, the rules in `expected` are listed even if they are never tried.
    """

    def __init__(self, *expected: Any, title: str = "Report", times: bool = False) -> None:
        super().__init__(*expected)
        self._title = title
        self._times = times
        self._lines = Lines()
        self._weave = Weave()
        self._latest: Handle | None = None
        self._prefix = self._strategy = ""
        self._paths = {"": 0}
        self._entries: list[tuple[str, str, int, str]] = []

    def on_rewrite(self, rewrite: Rewrite) -> None:
        super().on_rewrite(rewrite)
        before = rewrite.before
        if self._latest is None:
            self._begin(before)
        elif before.ir_version.step is not self._latest.ir_version.step:
            self._jump_to(before)
        self._weave.apply(self._lines.diff(rewrite), 2 * len(self._entries))
        self._latest = rewrite.after
        path = self._prefix + (" / ".join(rewrite.within) or self._strategy)
        self._add("step", rewrite.rule, before.ir_describe(), path)

    def failed(self, message: object) -> None:
        """Say on the page that the run went wrong here: give an exception, a `Failure` or text."""
        explain = getattr(message, "explain", None)
        self._add("error", "The run failed", str(explain() if explain else message))

    def html(self) -> str:
        from .document import document

        return document(
            {
                "title": self._title,
                "paths": list(self._paths),
                "entries": self._entries,
                "lines": self._weave.columns(),
                "rules": self._tallies(),
            }
        )

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the page, whole or not at all."""
        save(path, self.html().encode())

    def _begin(self, program: Handle | None, name: str = "Input") -> None:
        """What follows is about a new program, or about a text that turned out not to be one."""
        self._lines = Lines()
        self._jump_to(program)
        if program is not None:
            self._add("input", name, "")

    def _announce(self, number: int, strategy: object) -> None:
        """What follows is the work of one of the command's steps."""
        self._prefix, self._strategy = f"{number}. ", str(strategy)

    def _jump_to(self, program: Handle | None) -> None:
        listing = [] if program is None else self._lines.listing(program)
        self._weave.become(listing, 2 * len(self._entries) - 1)
        self._latest = program

    def _add(
        self, kind: Literal["input", "step", "error"], name: str, detail: str, path: str = ""
    ) -> None:
        self._entries.append((kind, name, self._paths.setdefault(path, len(self._paths)), detail))

    def _tallies(self) -> list[dict[str, Any]]:
        rows = [
            {"name": name, "kept": it.kept, "matches": it.matches, "attempts": it.attempts}
            | ({"seconds": it.seconds} if self._times else {})
            for name, it in self.rules.items()
        ]
        return sorted(rows, key=_rank)

    def __repr__(self) -> str:
        return f"<Report of {sum(entry[0] == 'step' for entry in self._entries)} steps>"


def _rank(row: dict[str, Any]) -> tuple[int, int, str]:
    return -row["kept"], -row["attempts"], row["name"]
