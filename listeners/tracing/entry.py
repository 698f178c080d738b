"""One entry of a trace, as plain data, and its layout as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from ...ir.core.rewrite import Rewrite
from .excerpts import excerpt

Timeline: TypeAlias = Sequence[tuple[int, Rewrite]]
"""Rewrites with their step numbers, in order. With `keep=N`, the first number need not be 1."""

Status: TypeAlias = Literal["kept", "dropped", "failed"]
Role: TypeAlias = Literal["kept", "dropped", "failed", "rule", "plain", "note", "-", "+"]
"""The kind of a piece of text, which decides its colour in a terminal or a notebook."""

MAX_LINES = 8
"""How many removed lines of a diff are printed, and how many added lines."""
MAX_WIDTH = 200


class TraceEntry(NamedTuple):
    """A rewrite or a failed attempt. It holds no program."""

    status: Status
    number: int | None
    """Kept rewrites count from 1. The others have no number."""
    rule: str
    within: tuple[str, ...]
    """The passes and drivers that were running, outermost first."""
    op: str
    """The name of the op, or of the node's class."""
    location: str
    """An op's `file:line:column` (empty if unknown), a tree node's path, or else `ir_position`."""
    diff: tuple[str, ...] = ()
    """Lines that start with `-` or `+`."""
    reason: str = ""
    """Why an attempt failed."""

    def __str__(self) -> str:
        return "".join([text for _, text in pieces(self)])


def pieces(entry: TraceEntry) -> Iterator[tuple[Role, str]]:
    """The text of an entry, in pieces to colour. It has no control characters but line breaks."""
    yield entry.status, f"#{entry.number}" if entry.status == "kept" else f"({entry.status})"
    yield "rule", f" {sanitize(entry.rule)}"
    if entry.op:
        yield "plain", f" on {sanitize(entry.op)}"
    if entry.location:
        yield "plain", f" at {sanitize(entry.location)}"
    if entry.within:
        yield "note", f" in {' > '.join(sanitize(name, 60) for name in entry.within)}"
    if entry.reason:
        yield "plain", f": {sanitize(entry.reason)}"
    seen = {"-": 0, "+": 0}
    for line in entry.diff:
        sign: Role = "-" if line.startswith("-") else "+"
        seen[sign] += 1
        if seen[sign] <= MAX_LINES:
            yield sign, f"\n  {sign} {_diff_line(line, entry.diff)}"
    if hidden := max(seen["-"] - MAX_LINES, 0) + max(seen["+"] - MAX_LINES, 0):
        yield "note", f"\n  ... {counted(hidden, 'more line')}"


def _diff_line(line: str, diff: tuple[str, ...]) -> str:
    if len(line) - 1 <= MAX_WIDTH:
        return sanitize(line[1:])
    short = excerpt(line[1:], (each[1:] for each in diff if each[:1] != line[:1]))
    return sanitize(short, len(short)) if short else sanitize(line[1:])


def step_title(number: int, rewrite: Rewrite) -> str:
    return f"step {number}, {sanitize(rewrite.rule)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def sanitize(text: str, width: int = MAX_WIDTH) -> str:
    """Shorten a user's text to one line, and escape its control characters."""
    if len(text) > width:
        text = f"{text[: width * 2 // 3]} ... {text[-(width // 4) :]}"
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
