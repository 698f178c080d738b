"""`--statistics`, `--profile` and progress, which span all the programs of a run."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING

from .. import listeners
from ..ir import Listener
from ..strategies import Strategy
from . import files
from .problems import Problem

if TYPE_CHECKING:
    from .progress import Progress


class Meters:
    """On leaving it as a context, the results are given, whether or not the run failed."""

    def __init__(self, steps: Sequence[Strategy], options: Namespace) -> None:
        self._path: str = options.profile
        self._statistics = listeners.Statistics(steps) if options.statistics else None
        self._profile = listeners.Profile() if self._path else None
        self._progress = _progress()
        # The last listener is the last to hear of an attempt, so it times the least besides.
        found = self._progress, self._profile, self._statistics
        self.listeners: list[Listener] = [each for each in found if each]

    def showing_progress(self) -> AbstractContextManager[None]:
        return self._progress.showing() if self._progress else nullcontext()

    @contextmanager
    def measuring(self, title: str) -> Iterator[None]:
        with ExitStack() as stack:
            for meter in self._progress, self._profile:
                if meter:
                    stack.enter_context(meter.measuring(title))
            yield

    def __enter__(self) -> Meters:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if self._profile:
                files.write(self._path, self._profile.to_json())
        except Problem as problem:
            if error is None:
                raise
            print(problem, file=sys.stderr)  # the run's own error matters more
        finally:
            if self._statistics:
                print(self._statistics, file=sys.stderr)


def _progress() -> Progress | None:
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") in ("dumb", "unknown"):
        return None
    from .progress import Progress

    return Progress(sys.stderr)
