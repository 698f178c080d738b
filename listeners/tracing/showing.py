"""Entries on a terminal, in a pipe, in a log and in a notebook."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TextIO, TypeAlias

from .entry import Role, TraceEntry, pieces

if TYPE_CHECKING:
    from logging import Logger

Sink: TypeAlias = Callable[[TraceEntry], None]

# For each role, rich's style and CSS. The colours of the page suit light and dark themes.
_STYLES: dict[Role, tuple[str, str]] = {
    "kept": ("cyan", "color:#2188b6"),
    "dropped": ("yellow", "color:#b07d00"),
    "failed": ("magenta", "color:#b65cc4"),
    "rule": ("bold", "font-weight:bold"),
    "plain": ("", ""),
    "aside": ("dim", "opacity:.7"),
    "-": ("red", "color:#e0443e"),
    "+": ("green", "color:#2a9445"),
}


def to_file(file: TextIO) -> Sink:
    is_terminal = getattr(file, "isatty", bool)()
    if not is_terminal or os.environ.get("NO_COLOR"):
        return lambda entry: print(entry, file=file)

    from rich.console import Console
    from rich.text import Text

    console = Console(file=file, force_jupyter=False, soft_wrap=True)
    # A `Text` is never read as markup.
    return lambda entry: console.print(
        Text.assemble(*((text, _STYLES[role][0]) for role, text in pieces(entry)))
    )


def log_level(is_kept: bool) -> int:
    import logging

    return logging.INFO if is_kept else logging.DEBUG


def to_log(logger: Logger) -> Sink:
    return lambda entry: logger.log(
        log_level(entry.status == "kept"), "%s", entry, extra={"entry": entry}
    )


def as_html(title: str, entries: Iterable[TraceEntry], footnote: str) -> str:
    from html import escape

    rows = [
        "".join(
            f'<span style="{_STYLES[role][1]}">{escape(text)}</span>'
            for role, text in pieces(entry)
        )
        for entry in entries
    ]
    body = "\n".join([*rows, escape(footnote)]).rstrip()
    style = "max-height:30em;overflow:auto"
    return f'<div><b>{escape(title)}</b><pre style="{style}">{body}</pre></div>'
