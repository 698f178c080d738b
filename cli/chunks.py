"""`--split-input-file`: splitting one input into several programs."""

import re
from collections.abc import Iterator

from ..ir.mlir.attributes.source import Source

SEPARATOR = "// -----\n"
_MARKER = re.compile(r"// -----(?!-)[^\n]*")


def split(source: Source) -> Iterator[Source]:
    """The chunks between the markers, each padded with blank lines to keep its line numbers."""
    lines = 0
    for text in _MARKER.split(source.text):
        yield Source(source.name, "\n" * lines + text)
        lines += text.count("\n")
