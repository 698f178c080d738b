"""Reading the input and writing the output."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from ..ir.mlir.text.files import read_bounded
from ..listeners.saving import save
from .errors import CommandError, UsageError, file_error


def read(path: str) -> tuple[bytes, str]:
    """The bytes of a file or of standard input (`-`), and its name for messages."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            data = read_bounded(file)
    except OSError as error:
        raise file_error("read", path, error) from None
    return data, "<stdin>" if path == "-" else path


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
            save(path, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", path, error) from None


@contextmanager
def writing_on_exit(path: str, render: Callable[[], str]) -> Iterator[None]:
    """Write `render()` to `path` when the block ends, even if it raises."""
    try:
        yield
    except BaseException:
        try:
            write(path, render())
        except CommandError as error:
            print(error, file=sys.stderr)  # the block's own error is the one to raise
        raise
    write(path, render())
