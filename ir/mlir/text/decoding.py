"""Decoding input: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import shlex

from ..attributes.regexes import regex
from ..attributes.source import Source
from . import errors
from .errors import ParseError

_BYTECODE = "ML\udcefR"
_LONE_SURROGATE = regex("[\ud800-\udc7f\udd00-\udfff]")
_STRING_COMMENT_OR_CR = regex(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\r\n]*+|\r')


def check_size(size: int, filename: str) -> None:
    if size > errors.MAX_INPUT:
        raise ParseError(f"the input is larger than {errors.MAX_INPUT:,} bytes", filename)


def decode(data: str | bytes, filename: str) -> Source:
    check_size(len(data), filename)
    text = data if isinstance(data, str) else _text(bytes(data), filename)
    if text.startswith(_BYTECODE):
        raise ParseError(f"this is MLIR bytecode, not text; {conversion_hint(filename)}", filename)
    source = Source(filename, _unify_line_ends(text.removeprefix("\ufeff")))
    if not text.isascii() and (found := _LONE_SURROGATE.search(source.text)):
        raise error_at(source, found.start(), "a lone surrogate is not a character")
    return source


def _text(data: bytes, filename: str) -> str:
    if data[:4].isascii() and 0 not in data[:4]:  # nearly always, and then json need not load
        return data.decode(errors="surrogateescape")
    import json

    encoding = json.detect_encoding(data)  # MLIR text starts with ASCII, as JSON does
    try:
        return data.decode(encoding, "surrogateescape" if "utf-8" in encoding else "strict")
    except UnicodeDecodeError as problem:
        message = f"the input looks like {encoding}, but is not: {problem.reason}"
        raise ParseError(message, filename) from None


def _unify_line_ends(text: str) -> str:
    """Turn CRLF and CR into LF. As in MLIR, a lone CR inside a string literal is data."""
    if "\r" not in text or "\r" not in (text := text.replace("\r\n", "\n")):
        return text
    return _STRING_COMMENT_OR_CR.sub(lambda found: "\n" if found[0] == "\r" else found[0], text)


def error_at(source: Source, offset: int, message: str) -> ParseError:
    line, column = source.line_and_column(offset)
    return ParseError(message, source.name, line, column, source.excerpt(offset))


def conversion_hint(filename: str) -> str:
    file = "FILE" if filename.startswith("<") or filename == "-" else shlex.quote(filename)
    return f"convert it with: mlir-opt --mlir-print-op-generic {file} | stratagem opt -"
