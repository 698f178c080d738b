"""Printing trace entries to a file or a terminal, and formatting them for a notebook."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TextIO, TypeAlias

from .entry import Role, TraceEntry, pieces

Sink: TypeAlias = Callable[[TraceEntry], None]

# For each role, rich's style and CSS. The CSS colours suit light and dark themes.
_STYLES: dict[Role, tuple[str, str]] = {
    "kept": ("cyan", "color:#2188b6"),
    "dropped": ("yellow", "color:#b07d00"),
    "failed": ("magenta", "color:#b65cc4"),
    "rule": ("bold", "font-weight:bold"),
    "plain": ("", ""),
    "note": ("dim", "opacity:.7"),
    "-": ("red", "color:#e0443e"),
    "+": ("green", "color:#2a9445"),
}


def to_file(file: TextIO) -> Sink:
    is_terminal = getattr(file, "isatty", bool)()
    if not is_terminal or os.environ.get("NO_COLOR"):
        return lambda entry: print(entry, file=file)

    # rich is slow to import, and only a terminal needs it.
    from rich.console import Console
    from rich.text import Text

    console = Console(file=file, force_jupyter=False, soft_wrap=True)
    # With `Text`, rich does not interpret markup in users' strings.
    return lambda entry: console.print(
        Text.assemble(*((text, _STYLES[role][0]) for role, text in pieces(entry)))
    )


def as_html(title: str, entries: Iterable[TraceEntry], footnote: str) -> str:
    from html import escape  # slow to import, and only notebooks need it

    span = '<span style="{}">{}</span>'.format
    rows = ("".join(span(_STYLES[r][1], escape(text)) for r, text in pieces(e)) for e in entries)
    body = "\n".join([*rows, escape(footnote)]).rstrip()
    style = "max-height:30em;overflow:auto"
    return f'<div><b>{escape(title)}</b><pre style="{style}">{body}</pre></div>'
