"""Quoting and escaping of strings and names.

MLIR's strings are bytes. Here they are `str`, with a surrogate for each byte that is not UTF-8.
"""

import re
from functools import lru_cache

from .regexes import regex

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")

_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]")
_ESCAPE = re.compile(rb'\\([0-9A-Fa-f]{2}|[nt"\\])')
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_MNEMONIC = regex(r"\s*([\w$.]*)")
_PRETTY_BODY = regex(r"[A-Za-z][A-Za-z0-9_.]*(<.*>)?", re.DOTALL)


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def quote(text: str) -> str:
    """The string literal for `text`, in ASCII."""
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def _escape(found: re.Match[str]) -> str:
    return "\\\\" if found[0] == "\\" else "".join(f"\\{byte:02X}" for byte in to_bytes(found[0]))


def unquote(literal: str) -> str:
    """The value of a well-formed string literal."""
    if "\\" not in literal:
        return literal[1:-1]
    return from_bytes(_ESCAPE.sub(_unescape, to_bytes(literal[1:-1])))


def _unescape(found: re.Match[bytes]) -> bytes:
    return _NAMED_ESCAPES.get(found[1]) or bytes([int(found[1], 16)])


@lru_cache(1024)
def bare_or_quoted(name: str) -> str:
    """A dictionary key or a symbol name, in quotes unless it is an identifier."""
    return name if IDENTIFIER.fullmatch(name) else quote(name)


def dialect_symbol(dialect: str, body: str) -> str:
    """The text after a `!` or `#`, in the pretty form `x.t<1>` if possible, or `x<t<1>>`."""
    return f"{dialect}.{body}" if _PRETTY_BODY.fullmatch(body) else f"{dialect}<{body}>"


def mnemonic(body: str) -> str:
    """The name that the body of a dialect's type or attribute starts with."""
    return _MNEMONIC.match(body)[1]  # type: ignore[index]
