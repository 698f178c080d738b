"""Reading the input and writing the output."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from ..ir.mlir.text.files import read_bounded
from .errors import FileError, UsageError, print_stderr


def read(path: str) -> tuple[bytes, str]:
    """The bytes of a file or of standard input (`-`), and its name for messages."""
    name = "<stdin>" if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_bounded(file, name), name
    except OSError as error:
        raise FileError("read", path, error) from None


def check_distinct(extras: Mapping[str, str | None], used: Iterable[str]) -> None:
    """Reject an extra output (a flag and its path) that names a file that the run already uses."""
    taken = [path for path in used if path != "-"]
    for flag, path in extras.items():
        if path in ("", "-"):
            raise UsageError(f"{flag} needs the name of a file")
        if path is not None and path != os.devnull:
            for other in taken:
                if _is_same_file(path, other):
                    raise UsageError(f"{flag} would overwrite '{other}', which the run also uses")
            taken.append(path)


def _is_same_file(one: str, other: str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return os.path.isfile(one) and os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)


def write(path: str, text: str) -> None:
    """Write a file atomically, or write to standard output (`-`)."""
    data = text.encode(errors="surrogateescape")
    try:
        if path == "-":
            if sys.stdout is None:  # it was closed when the process started
                raise OSError(errno.EBADF, os.strerror(errno.EBADF))
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        else:
            from ..listeners.saving import save  # deferred for start-up time

            save(path, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError("write", path, error) from None


@contextmanager
def writing_on_exit(
    path: str, render: Callable[[], str], on_error: Callable[[BaseException], None] | None = None
) -> Iterator[None]:
    """Write `render()` to `path` when the block ends. If it raises, call `on_error` first."""
    is_done = False
    try:
        yield
        is_done = True
        write(path, render())
    except BaseException as error:
        if is_done and not isinstance(error, KeyboardInterrupt):
            raise
        if on_error:
            on_error(error)
        try:
            write(path, render())
        except FileError as failure:
            print_stderr(failure)  # the block's own error is the one to raise
        raise
