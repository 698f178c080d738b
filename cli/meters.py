"""`--statistics`, `--profile` and the progress line, which cover all the chunks of a run."""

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
from .errors import print_stderr

if TYPE_CHECKING:
    from .progress import Progress


class Meters:
    """The listeners that count and time a run."""

    def __init__(self, steps: Sequence[Strategy], options: Namespace) -> None:
        self._path: str = options.profile
        self._statistics = listeners.Statistics(steps) if options.statistics else None
        self._profile = listeners.Profile() if self._path else None
        self._progress = _progress()
        # Statistics goes last, so that its timings include the least of the others' work.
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

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A context that writes the profile and the statistics when it ends, even on failure."""
        with ExitStack() as stack:
            if self._statistics:
                stack.callback(print_stderr, self._statistics)
            if self._profile:
                stack.enter_context(files.writing_on_exit(self._path, self._profile.to_json))
            yield


def _progress() -> Progress | None:
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") in ("dumb", "unknown"):
        return None
    from .progress import Progress  # deferred for start-up time

    return Progress(sys.stderr)
