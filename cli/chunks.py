"""`--split-input-file`: splitting one input into several programs."""

import re
from collections.abc import Iterator

from ..ir.mlir.attributes.source import Source

DEFAULT_MARKER = "// -----"
_DEFAULT = r"// -----(?!-)[^\n]*"


def split(source: Source, marker: str) -> Iterator[Source]:
    """The chunks between the markers, each padded with blank lines to keep its line numbers."""
    lines = 0
    for text in re.split(_DEFAULT if marker == DEFAULT_MARKER else re.escape(marker), source.text):
        yield Source(source.name, "\n" * lines + text)
        lines += text.count("\n")
