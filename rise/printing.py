"""Laying out terms as text, with parentheses and line breaks where they are needed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

_WIDTH, _BRIEF, _INDENT = 88, 72, "  "

Syntax: TypeAlias = Callable[[Any], tuple[int, list[str | tuple[Any, int]]]]
"""Returns a term's precedence and its parts: text, or a subterm with the precedence it needs.

A subterm whose precedence is lower than that is put in parentheses. The lowest precedence is 0.
"""


def show(term: Any, syntax: Syntax) -> str:
    """Print a whole term. A subterm that does not fit on a line has its parts indented below it."""
    lines: list[str] = []
    stack = [(term, 0, "", "", "")]
    while stack:
        term, needed, indent, before, after = stack.pop()
        room = max(_WIDTH - len(indent + before + after), _WIDTH // 3)
        level, (first, *rest) = syntax(term)
        text = _line(term, syntax, needed, room if rest else math.inf)
        if len(text) <= room or not rest:
            lines.append(indent + before + text + after)
            continue
        if level < needed:
            before, after = before + "(", ")" + after
        rows, lead = [], ""
        if isinstance(first, str):
            lines.append(indent + before + first.rstrip())
        else:
            rows.append((*first, indent, before, ""))
        for part in rest:
            if isinstance(part, str):
                lead = part.lstrip()
            else:
                rows.append((*part, indent + _INDENT, lead, ""))
        rows[-1] = (*rows[-1][:4], after)
        stack += reversed(rows)
    return "\n".join(lines)


def brief(term: Any, syntax: Syntax) -> str:
    """Print a term on one short line, truncating it if needed."""
    text = _line(term, syntax, 0, _BRIEF)
    return text if len(text) <= _BRIEF else text[: _BRIEF - 3] + "..."


def _line(term: Any, syntax: Syntax, needed: int, room: float) -> str:
    """Print a term on one line, stopping once the text is longer than `room`."""
    text = ""
    for piece in _pieces(term, syntax, needed):
        text += piece
        if len(text) > room:
            break
    return text


def _pieces(term: Any, syntax: Syntax, needed: int) -> Iterator[str]:
    stack: list[str | tuple[Any, int]] = [(term, needed)]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
        else:
            level, parts = syntax(item[0])
            stack += reversed(["(", *parts, ")"] if level < item[1] else parts)
