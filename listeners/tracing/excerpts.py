"""Shortening a long line of a diff around what changed in it."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate

_END, _CONTEXT, _MAX_CHANGES = 40, 30, 4
_MAX_COMPARED = 10_000
"""Between changes that are further apart than this many characters, no others are looked for."""


def excerpt(line: str, others: Iterable[str]) -> str | None:
    """The ends of `line`, and the parts where it differs from the most similar of `others`.

    It is None if none of them is similar.
    """
    other = max(others, key=lambda each: sum(_common_ends(line, each)), default="")
    if not (changes := _changes(line, other)):
        return None
    kept = [(0, _END), (len(line) - _END, len(line))]
    for change in changes[:_MAX_CHANGES]:
        kept += ((max(0, edge - _CONTEXT), edge + _CONTEXT) for edge in change)
    text, reached = "", 0
    for start, end in sorted(kept):
        text += line[reached:end] if start <= reached + 5 else f" ... {line[start:end]}"
        reached = max(reached, end)
    return text


def _common_ends(a: str, b: str) -> tuple[int, int]:
    """The lengths of the common prefix, and of the common suffix of the rest, by bisection."""
    most = min(len(a), len(b))
    start = bisect(range(1, most + 1), False, key=lambda n: not a.startswith(b[:n]))
    return start, bisect(range(1, most - start + 1), False, key=lambda n: not a.endswith(b[-n:]))


def _changes(line: str, other: str) -> list[tuple[int, int]]:
    """The ranges of `line` that differ from `other`, or none if most of both lines differs."""
    start, end = _common_ends(line, other)
    middles = line[start : len(line) - end], other[start : len(other) - end]
    if not all(middles) or max(map(len, middles)) > _MAX_COMPARED:
        return [(start, len(line) - end)] if other else []
    ours, theirs = (re.findall(r"\w+|\W", middle) for middle in middles)
    offsets = list(accumulate(map(len, ours), initial=start))
    edits = SequenceMatcher(None, ours, theirs).get_opcodes()
    changes = [(offsets[i], offsets[j]) for tag, i, j, _, _ in edits if tag != "equal"]
    shared = len(line) - sum(j - i for i, j in changes)
    return changes if 2 * shared >= min(len(line), len(other)) else []
