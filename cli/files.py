"""Reading the input and writing the output."""

from __future__ import annotations

import sys

from ..ir.text import errors
from ..listeners.saving import save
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
        else:
            save(path, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot("write", path, error) from None
