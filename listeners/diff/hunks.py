"""Lines, and changes to a list of them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import Any, NamedTuple, TypeAlias

Key: TypeAlias = int | str

LONGEST = 240


class Line(NamedTuple):
    """One line of a program, without its indentation. No other in a listing has its `key`."""

    key: Key
    depth: int
    text: str


class Hunk(NamedTuple):
    """Take out `removed`, then put `added` after the line whose key is `after`, or else first."""

    after: Key | None
    removed: list[Line]
    added: list[Line]


def clip(text: str) -> str:
    """A very long line without its middle. The end stays, since types are there."""
    if len(text) <= LONGEST:
        return text
    tail = LONGEST // 4
    return f"{text[: LONGEST - tail - 3]}...{text[-tail:]}"


def common_prefix(old: Sequence[object], new: Sequence[object], differ: Any = ne) -> int:
    """The length of the common prefix of two sequences."""
    return next(compress(count(), map(differ, old, new)), min(len(old), len(new)))


def shortened(hunks: list[Hunk], limit: int | None) -> list[Hunk]:
    """The first `limit` removed lines and the first `limit` added ones."""
    if limit is None:
        return hunks
    found, to_remove, to_add = [], limit, limit
    for after, removed, added in hunks:
        hunk = Hunk(after, removed[:to_remove], added[:to_add])
        to_remove -= len(hunk.removed)
        to_add -= len(hunk.added)
        if hunk.removed or hunk.added:
            found.append(hunk)
    return found


def rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """A longest subsequence of `pairs` whose second items rise, by patience sorting."""
    tops: list[int] = []
    ends: list[int] = []
    links: list[int] = []
    for index, (_, value) in enumerate(pairs):
        pile = bisect_left(tops, value)
        links.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1], ends[pile : pile + 1] = [value], [index]
    found, index = [], ends[-1] if ends else -1
    while index >= 0:
        found.append(pairs[index])
        index = links[index]
    return found[::-1]
