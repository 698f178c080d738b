"""A file's text, with the conversion of offsets to lines and columns for error messages."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

_CONTEXT = 80
"""How many characters of a long line are shown on each side of the caret."""


class Source:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @cached_property
    def _extra_bytes(self) -> list[int]:
        """The offset of each non-ASCII character, repeated for each UTF-8 byte after its first."""
        wide = re.finditer(r"[^\x00-\x7f]", self.text)
        return [found.start() for found in wide for _ in found[0].encode(errors="replace")[1:]]

    def line_and_column(self, offset: int) -> tuple[int, int]:
        """Both count from 1. The column counts bytes, as in mlir-opt."""
        line = bisect_right(self._line_starts, offset)
        start = self._line_starts[line - 1]
        extra = bisect_left(self._extra_bytes, offset) - bisect_left(self._extra_bytes, start)
        return line, offset - start + extra + 1

    def excerpt(self, offset: int) -> str:
        """The line at `offset`, clipped if it is long, and a caret under that offset."""
        start = self.text.rfind("\n", 0, offset) + 1
        before = self.text[start:offset]
        after = self.text[offset : offset + _CONTEXT + 1].partition("\n")[0]
        before = before if len(before) <= _CONTEXT else f"...{before[-_CONTEXT:]}"
        after = after if len(after) <= _CONTEXT else f"{after[:_CONTEXT]}..."
        line = "".join(c if c.isprintable() or c == "\t" else "?" for c in before + after)
        indent = re.sub(r"[^\t]", " ", before)
        return f"{line}\n{indent}^"
