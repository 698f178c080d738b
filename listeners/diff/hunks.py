"""The lines of a listing, and the hunks of a diff between two listings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import Any, NamedTuple, TypeAlias

from ...ir.core.subsequences import longest_increasing

Key: TypeAlias = int | str


class Line(NamedTuple):
    """One line of a program, without its indentation. Its `key` is unique in the listing."""

    key: Key
    depth: int
    text: str


class Hunk(NamedTuple):
    """Delete `removed`, then insert `added` after the line with the key `after` (None: the top)."""

    after: Key | None
    removed: list[Line]
    added: list[Line]


class Differ:
    """Lists and compares the versions of one run on one kind of IR. See `Lines`."""

    def listing(self, place: Any) -> list[Line]:
        raise NotImplementedError

    def diff(self, before: Any, after: Any) -> list[Hunk]:
        raise NotImplementedError

    def locate(self, place: Any) -> Key | None:
        raise NotImplementedError

    def skip(self, after: Any) -> None:
        """Only an IR with generated names has anything to do."""


def common_prefix(old: Sequence[object], new: Sequence[object], differ: Any = ne) -> int:
    """The length of the common prefix of two sequences."""
    return next(compress(count(), map(differ, old, new)), min(len(old), len(new)))


def common_ends(old: Sequence[object], new: Sequence[object], differ: Any = ne) -> tuple[int, int]:
    """The lengths of the common prefix, and of the common suffix of what follows it."""
    start = common_prefix(old, new, differ)
    return start, common_prefix(old[start:][::-1], new[start:][::-1], differ)


def hunks_between(after: Key | None, old: list[Line], new: list[Line]) -> Iterator[Hunk]:
    """The hunks that turn `old` into `new`. Both follow the line whose key is `after`."""
    if not old or not new:
        yield from [Hunk(after, old, new)] if old or new else ()
        return
    places = {line: index for index, line in enumerate(new)}
    shared = [(i, places[line]) for i, line in enumerate(old) if line in places]
    common = shared and longest_increasing(shared)
    old_start = new_start = 0
    for old_end, new_end in [*common, (len(old), len(new))]:
        if old_start < old_end or new_start < new_end:
            yield Hunk(after, old[old_start:old_end], new[new_start:new_end])
        if new_end < len(new):
            after = new[new_end].key
        old_start, new_start = old_end + 1, new_end + 1
