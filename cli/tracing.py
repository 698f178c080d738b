"""`--trace` and the `--trace-*` flags."""

from __future__ import annotations

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from .. import listeners
from ..ir import Listener
from ..listeners.saving import open_atomic
from .errors import FileError, print_stderr
from .flags import Flags


def add_flags(flags: Flags) -> None:
    add = flags.group("tracing")
    add("--trace", action="store_true", help="write each rewrite to standard error")
    add("--trace-rule", action="extend", type=_names, metavar="RULE,...", help="filter by rule")
    add("--trace-op", action="extend", type=_names, metavar="OP,...", help="filter by op name")
    add("--trace-failures", action="store_true", help="include failed attempts, with reasons")
    add("--trace-dropped", action="store_true", help="include rewrites undone by backtracking")
    add("--trace-file", metavar="FILE.jsonl", help="write the trace to a file, as JSON Lines")


class TraceFile:
    """`--trace-file`, for all the chunks of a run.

    It replaces the old file when its context ends, even if the run failed, unless a write failed.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._stack = ExitStack()
        self._file: BinaryIO | None = None

    def open(self) -> None:
        """Call this before each chunk. If the run ends before the first, the old file is kept."""
        if self._file is None:
            # With no old file to keep, write in place, so that the trace survives even SIGKILL.
            opener = open_atomic if os.path.lexists(self._path) else _create
            with self._checked():
                self._file = self._stack.enter_context(opener(self._path))

    def write(self, text: str) -> None:
        if self._file is not None and not self._file.closed:
            with self._checked():
                self._file.write(text.encode())

    def flush(self) -> None:
        if self._file is not None and not self._file.closed:
            with self._checked():
                self._file.flush()

    def __enter__(self) -> TraceFile:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            with self._checked():
                self._stack.close()
        except FileError as failure:
            if error is None:
                raise
            print_stderr(failure)  # the run's own error is the one to raise

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with suppress(OSError), self._stack:  # discards the new file
                raise
            raise FileError("write", self._path, error) from None


@contextmanager
def _create(path: str) -> Iterator[BinaryIO]:
    """Create a file, and remove it if writing to it fails."""
    file = open(path, "xb")  # noqa: SIM115
    try:
        with file:
            yield file
    except OSError:
        os.unlink(path)
        raise


@contextmanager
def traced(options: Namespace) -> Iterator[list[Listener]]:
    """A context with the listener that traces one program, if a flag asks for it."""
    filters = {"rules": options.trace_rule, "ops": options.trace_op}
    filters |= {"failures": options.trace_failures, "dropped": options.trace_dropped}
    if not (options.trace or options.jsonl or any(filters.values())):
        yield []
        return
    if options.jsonl:
        options.jsonl.open()
    stream = sys.stderr if options.trace or not options.jsonl else None
    trace = listeners.Trace(stream, keep=False, jsonl=options.jsonl, **filters)
    try:
        yield [trace]
    finally:
        trace.flush()


def _names(text: str) -> list[str]:
    """Split at the commas outside parentheses, as in `tile(4, 8),fold`."""
    return [name.strip() for name in re.split(r",(?![^(]*\))", text)]
