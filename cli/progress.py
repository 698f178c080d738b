"""The progress line that a long run shows on a terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from threading import Event, RLock, Thread
from time import monotonic
from typing import Any, TextIO

from ..ir.core.events import Instrument
from ..listeners import Rewrite

DELAY = 1.0
"""Seconds before the line appears. A shorter run shows nothing, and does not import rich."""
_INTERVAL = 0.1
_ERASE = "\r\x1b[2K"


class Progress(Instrument):
    """A thread draws the line, so that it also updates during parsing or a slow rule."""

    def __init__(self, terminal: TextIO) -> None:
        self.terminal = terminal
        self._activities = ["Starting"]
        self._rewrites = 0
        self._start_time = monotonic()
        self._lock = RLock()
        self._is_drawn = self._is_mid_line = False

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Show the line during the block. Other output is printed above it."""
        done = Event()
        thread = Thread(target=self._run, args=(done,), daemon=True)
        is_shared = sys.stdout is not None and sys.stdout.isatty()
        output = _SharedStream(sys.stdout, self) if is_shared else sys.stdout
        with redirect_stderr(_SharedStream(self.terminal, self)), redirect_stdout(output):
            thread.start()
            try:
                yield
            finally:
                done.set()
                thread.join()

    @contextmanager
    def measuring(self, title: str) -> Iterator[None]:
        before, self._activities = self._activities, [title]
        try:
            yield
        finally:
            self._activities = before

    def on_rewrite(self, rewrite: Rewrite) -> None:
        self._rewrites += 1

    def before_stage(self, stage: Any, title: str) -> None:
        self._activities.append(getattr(stage, "name", title))

    def after_stage(self, stage: Any, outcome: Any) -> None:
        self._activities.pop()

    def write(self, stream: TextIO, text: str) -> int:
        """Print above the line. rich's own redirection would wrap and restyle the text."""
        with self._lock:
            self._erase()
            count = stream.write(text)
            stream.flush()
            if text:
                self._is_mid_line = not text.endswith("\n")
            return count

    def _run(self, done: Event) -> None:
        if done.wait(DELAY):
            return
        console, spinner = _load_rich(self.terminal)
        with suppress(OSError):  # the terminal was closed
            while not done.is_set():
                self._draw(console, spinner)
                done.wait(_INTERVAL)
            with self._lock:
                self._erase()

    def _draw(self, console: Any, spinner: Any) -> None:
        elapsed = monotonic() - self._start_time
        line = spinner.render(elapsed).copy()
        line.append(f" {elapsed:.0f} s, {self._rewrites:,} rewritten: ", "dim")
        line.append("".join(c if c.isprintable() else " " for c in self._activities[-1]))
        # A line that wrapped could not be erased.
        columns = os.get_terminal_size(self.terminal.fileno()).columns or 80
        line.truncate(columns - 1, overflow="crop")
        with console.capture() as captured:
            console.print(line, end="", soft_wrap=True)
        with self._lock:
            if not self._is_mid_line:
                self._is_drawn = True
                self.terminal.write(_ERASE + captured.get())
                self.terminal.flush()

    def _erase(self) -> None:
        if self._is_drawn:
            self._is_drawn = False
            self.terminal.write(_ERASE)
            self.terminal.flush()


class _SharedStream:
    """Wraps a stream that writes to the same terminal as the progress line."""

    def __init__(self, stream: TextIO, progress: Progress) -> None:
        self._stream, self._progress = stream, progress

    def write(self, text: str) -> int:
        return self._progress.write(self._stream, text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _load_rich(terminal: TextIO) -> tuple[Any, Any]:
    # Imported late, since few runs need it. Each file access releases the GIL to the busy main
    # thread for a whole switch interval, which would add seconds.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        from rich.console import Console
        from rich.spinner import Spinner
    finally:
        sys.setswitchinterval(interval)
    console = Console(file=terminal)
    return console, Spinner("line" if console.options.ascii_only else "dots", style="green")
