"""Writing a file atomically, so that a failed write keeps the old contents."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from functools import partial


def save(path: str | os.PathLike[str], data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
        with open(path, "wb") as file:
            file.write(data)
        return
    try:
        _replace(os.path.realpath(path), data)
    except OSError as error:  # report the user's path, not that of the temporary file
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace(path: str, data: bytes) -> None:
    old_mode = None
    if os.path.exists(path):
        os.close(os.open(path, os.O_WRONLY))  # a rename alone would replace a read-only file
        old_mode = stat.S_IMODE(os.stat(path).st_mode)
    temporary = os.path.join(os.path.dirname(path), f".stratagem-{os.urandom(8).hex()}")
    # Let the system apply the umask. Reading it would mean changing it for every thread.
    opener = partial(os.open, mode=0o666 if old_mode is None else 0o600)
    try:
        with open(temporary, "xb", opener=opener) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old_mode is not None:
            os.chmod(temporary, old_mode)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
