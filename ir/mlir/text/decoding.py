"""From a file's bytes, however an editor saved them, to clean text."""

import codecs
import re
import shlex

from ..attributes.source import Source
from ..attributes.spelling import from_bytes
from . import errors
from .errors import ParseError

_BYTECODE = "ML\udcefR"
_BYTE_ORDER_MARKS = {  # UTF-32's first: one of them starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NO_BYTE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def decode(data: str | bytes, filename: str) -> Source:
    if len(data) > errors.MAX_INPUT:
        raise ParseError(f"the input is larger than {errors.MAX_INPUT:,} bytes", filename)
    text = data if isinstance(data, str) else _text(bytes(data), filename)
    if text.startswith(_BYTECODE):
        raise ParseError(f"this is MLIR bytecode, not text; {conversion_hint(filename)}", filename)
    source = Source(filename, text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if not text.isascii() and (found := _NO_BYTE.search(source.text)):
        raise error_at(source, found.start(), "a lone surrogate is not a character")
    return source


def _text(data: bytes, filename: str) -> str:
    encoding = _wide_encoding(data)
    try:
        return data.decode(encoding) if encoding else from_bytes(data)
    except UnicodeDecodeError as problem:
        message = f"the input looks like {encoding}, but is not: {problem.reason}"
        raise ParseError(message, filename) from None


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # MLIR text starts with ASCII, so without a mark the zero bytes tell.
    zeros = data[:1] == b"\0", data[1:2] == b"\0"
    return {(False, True): "utf-16-le", (True, False): "utf-16-be"}.get(zeros)


def error_at(source: Source, offset: int, message: str) -> ParseError:
    line, column = source.line_and_column(offset)
    return ParseError(message, source.name, line, column, source.excerpt(offset))


def conversion_hint(filename: str) -> str:
    file = "FILE" if filename.startswith("<") or filename == "-" else shlex.quote(filename)
    return f"convert it with: mlir-opt --mlir-print-op-generic {file} | stratagem opt -"
