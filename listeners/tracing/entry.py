"""One entry of a trace, as plain data, and its layout as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

Status: TypeAlias = Literal["kept", "dropped", "failed"]
Role: TypeAlias = Literal["kept", "dropped", "failed", "rule", "plain", "aside", "-", "+"]
"""What a piece of text is, from which a terminal or a page chooses its colour."""

MOST_LINES = 8
"""Of a diff, so many removed lines are shown, and so many added ones."""
WIDEST = 200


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
        return "".join(text for _, text in pieces(self))


def pieces(entry: TraceEntry) -> Iterator[tuple[Role, str]]:
    """The text of an entry. Its only control characters are the layout's own line breaks."""
    yield entry.status, f"#{entry.number}" if entry.status == "kept" else f"({entry.status})"
    yield "rule", f" {tidy(entry.rule)}"
    if entry.op:
        yield "plain", f" on {tidy(entry.op)}"
    if entry.location:
        yield "plain", f" at {tidy(entry.location)}"
    if entry.within:
        yield "aside", f" in {' > '.join(tidy(name, 60) for name in entry.within)}"
    if entry.reason:
        yield "plain", f": {tidy(entry.reason)}"
    seen: Counter[Role] = Counter()
    for line in entry.diff:
        sign: Role = "-" if line.startswith("-") else "+"
        seen[sign] += 1
        if seen[sign] <= MOST_LINES:
            yield sign, f"\n  {sign} {tidy(line[1:])}"
    if hidden := sum(max(0, count - MOST_LINES) for count in seen.values()):
        yield "aside", f"\n  ... {counted(hidden, 'more line')}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def tidy(text: str, width: int = WIDEST) -> str:
    """Users' text on one short line, with what a terminal would obey spelled out."""
    if len(text) > width:
        text = f"{text[: width * 2 // 3]} ... {text[-(width // 4) :]}"
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
