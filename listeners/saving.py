"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import stat
from contextlib import suppress


def save(path: str | os.PathLike[str], data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
        with open(path, "wb") as file:
            file.write(data)
        return
    try:
        _swap_in(os.path.realpath(path), data)
    except OSError as error:  # it would name the temporary file
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _swap_in(path: str, data: bytes) -> None:
    import tempfile

    if os.path.exists(path):
        os.close(os.open(path, os.O_WRONLY))  # a rename alone would replace a read-only file
        mode = stat.S_IMODE(os.stat(path).st_mode)
    else:
        os.umask(mask := os.umask(0))
        mode = 0o666 & ~mask
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".stratagem-")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
