"""The progress bar of a search."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from .records import SearchProgress

ProgressCallback = Callable[[SearchProgress], object]


@contextmanager
def progress_callback(progress: bool | ProgressCallback) -> Iterator[ProgressCallback]:
    if callable(progress):
        yield progress
    elif progress and sys.stderr is not None and sys.stderr.isatty():
        with _bar() as report:
            yield report
    else:
        yield lambda _: None


@contextmanager
def _bar() -> Iterator[ProgressCallback]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # No refresh thread: it would disturb cost functions that measure time, and make fork unsafe.
    bar = Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, drawn = bar.add_task("searching"), 0.0

    def report(now: SearchProgress) -> None:
        nonlocal drawn
        if now.done in (0, now.total) or monotonic() - drawn > 0.05:
            title = f"stage {now.stage + 1} of {now.stages}: {now.activity}"
            bar.update(task, description=title, completed=now.done, total=now.total, refresh=True)
            drawn = monotonic()

    with bar:
        yield report
