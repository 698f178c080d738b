"""Reading the input and writing the output."""

from __future__ import annotations

import os
import stat
import sys
import tempfile
from contextlib import suppress

from ..ir.text import errors
from .problems import cannot


def read(path: str) -> tuple[bytes, str]:
    """The bytes of a file or of standard input (`-`), and its name for messages."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            data = bytearray()
            # One chunk past the limit is enough for the parser to refuse it.
            while len(data) <= errors.MAX_INPUT and (chunk := file.read(1 << 20)):
                data += chunk
    except OSError as error:
        raise cannot("read", path, error) from None
    return bytes(data), "<stdin>" if path == "-" else path


def write(path: str, text: str) -> None:
    """Write a file whole or not at all, or to standard output (`-`)."""
    data = text.encode(errors="surrogateescape")
    try:
        if path == "-":
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            with open(path, "wb") as file:
                file.write(data)
        else:
            _swap_in(os.path.realpath(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot("write", path, error) from None


def _swap_in(path: str, data: bytes) -> None:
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
