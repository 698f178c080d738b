"""How handles and failures look in a notebook."""

from __future__ import annotations

from html import escape
from itertools import islice

from .graphs import caption
from .tree.cursor import Cursor

_LINES, _WIDTH = 200, 300


def as_html(title: str, text: str) -> str:
    """Plain elements, which take the notebook's own colours."""
    lines = text.splitlines()
    shown = [line if len(line) <= _WIDTH else f"{line[:_WIDTH]}..." for line in lines[:_LINES]]
    shown += ["..."] * (len(lines) > _LINES)
    body = escape("\n".join(shown))
    return (
        f"<details open><summary><code>{escape(title)}</code></summary><pre>{body}</pre></details>"
    )


def outline(top: Cursor) -> str:
    """A line for each node, indented, up to a little more than is shown."""
    depths, lines = {top: 0}, []
    for place in islice(top.walk(), _LINES + 1):
        lines.append("  " * depths[place] + caption(place))
        depths |= dict.fromkeys(islice(place.children(), _LINES), depths[place] + 1)
    return "\n".join(lines)
