"""A listener that times passes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from ..ir.core.events import Instrument

_HEADER = f"""==={"-" * 73}===
                         ... Execution time report ...
==={"-" * 73}===
  Total Execution Time: {{:.4f}} seconds

  ----Wall Time----  ----Name----
"""


class _Row:
    def __init__(self, stage: Any, title: str) -> None:
        self.stage = stage  # kept alive, so that its id is not reused
        self.title = title
        self.seconds = 0.0
        self.parts: dict[int, _Row] = {}


class Timing(Instrument):
    """The time spent in each pass, as a table when printed.

    It includes passes whose work is later dropped. The total runs from the creation of this object
    to the end of the last pass. Print it when the run is over.
    """

    def __init__(self, clock: Callable[[], float] = perf_counter) -> None:
        self._clock = clock
        self._open = [(_Row(None, "Total"), clock())]

    @contextmanager
    def measuring(self, title: str) -> Iterator[None]:
        """Time a `with` block as a row. Passes that run in the block are listed under it."""
        depth = len(self._open)
        self.before_stage(title, title)
        try:
            yield
        finally:
            self._close(depth)

    def before_stage(self, stage: Any, title: str) -> None:
        row = self._open[-1][0].parts.setdefault(id(stage), _Row(stage, title))
        self._open.append((row, self._clock()))

    def after_stage(self, stage: Any, outcome: Any) -> None:
        self._close(len(self._open) - 1)

    def _close(self, depth: int) -> None:
        now = self._clock()
        while len(self._open) > depth:
            row, began = self._open.pop()
            row.seconds += now - began
        total, began = self._open[0]
        total.seconds = now - began

    def __str__(self) -> str:
        if len(self._open) > 1:  # a pass raised
            self._close(1)
        total = self._open[0][0]
        rest = total.seconds - sum(row.seconds for row in total.parts.values())
        rows = [*_rows(total, ""), (max(rest, 0.0), "Rest"), (total.seconds, "Total")]
        lines = [f"{t:10.4f} ({t / (total.seconds or 1):6.1%})  {title}" for t, title in rows]
        return _HEADER.format(total.seconds) + "\n".join(lines)


def _rows(parent: _Row, indent: str) -> Iterator[tuple[float, str]]:
    for row in parent.parts.values():
        yield row.seconds, indent + row.title
        yield from _rows(row, indent + "  ")
