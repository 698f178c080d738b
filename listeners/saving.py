"""Writing a file atomically, so that a failed write keeps the old contents."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import BinaryIO


def save(path: str | os.PathLike[str], data: bytes) -> None:
    try:
        with open_atomic(path) as file:
            file.write(data)
    except OSError as error:  # report the user's path, not that of the temporary file
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def open_atomic(path: str | os.PathLike[str]) -> AbstractContextManager[BinaryIO]:
    """Open a file that replaces `path` when the block ends, unless the block raises."""
    is_stream = os.fspath(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    if is_stream or (os.path.exists(path) and not os.path.isfile(path)):  # a device or a pipe
        return open(path, "ab")
    return _replacing(os.path.realpath(path))


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    old_mode = None
    if os.path.exists(path):
        os.close(os.open(path, os.O_WRONLY))  # a rename alone would replace a read-only file
        old_mode = stat.S_IMODE(os.stat(path).st_mode)
    temporary = os.path.join(os.path.dirname(path), f".stratagem-{os.urandom(8).hex()}")
    # Let the system apply the umask. Reading it would mean changing it for every thread.
    opener = partial(os.open, mode=0o666 if old_mode is None else 0o600)
    try:
        with open(temporary, "xb", opener=opener) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old_mode is not None:
            os.chmod(temporary, old_mode)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
