"""`--trace-file`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from ..listeners.saving import open_atomic
from .errors import FileError, print_stderr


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
