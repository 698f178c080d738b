"""The frames of a zipper: one for each ancestor of a cursor's node."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..core.errors import IRError
from .paths import Path
from .shape import Shape

CYCLE_CHECK = 0x7FFF
"""A descent checks for a cycle at each depth that has all these bits set."""


class Frame(NamedTuple):
    """The parent of a place, as it was when the cursor entered it. It may be a container."""

    above: Frame | None
    value: Any
    shape: Shape
    parts: Sequence[Any] | Remaining
    """Its parts, or after a splice, a `Remaining`."""
    changes: Any
    """The earlier parts that have been replaced since, as a cons list of (index, part, rest).

    A splice is there as (slice, nodes, rest). It is None if there is no need to rebuild."""
    notes: dict[int, Any]
    """The environments that were computed from this frame and those above it."""


class Remaining:
    """The parts of a sequence from its latest splice on, by their new indices, without a copy."""

    __slots__ = ("base", "fresh", "growth", "start")

    def __init__(self, base: Sequence[Any], start: int, fresh: tuple[Any, ...], growth: int):
        self.base, self.start, self.fresh, self.growth = base, start, fresh, growth

    def __len__(self) -> int:
        return len(self.base) + self.growth

    def __getitem__(self, index: int) -> Any:
        at = index - self.start
        return self.fresh[at] if at < len(self.fresh) else self.base[index - self.growth]


_new = tuple.__new__  # skips the Python-level constructor of a named tuple


def enter(above: Frame | None, value: Any, shape: Any, parts: Sequence[Any], depth: int) -> Frame:
    """The frame for going down into `value`."""
    if depth & CYCLE_CHECK == CYCLE_CHECK:
        refuse_cycle(above)
    return _new(Frame, (above, value, shape, parts, None, {}))


def with_changes(frame: Frame, changes: Any) -> Frame:
    """The frame with other changes, and without its notes, which may no longer be true."""
    return _new(Frame, (*frame[:4], changes, {}))


def spliced(frame: Frame, at: int, removed: int, nodes: tuple[Any, ...]) -> Frame:
    """The frame with `nodes` in place of `removed` parts, where the cursor is."""
    old = frame.parts if isinstance(frame.parts, Remaining) else Remaining(frame.parts, at, (), 0)
    fresh = nodes + old.fresh[at + removed - old.start :]
    parts = Remaining(old.base, at, fresh, old.growth + len(nodes) - removed)
    changes = slice(at, at + removed), nodes, frame.changes
    return Frame(frame.above, frame.value, frame.shape, parts, changes, {})


def can_return_to(index: int, changes: Any) -> bool:
    """Whether an earlier part is one that the latest change spliced in, and so is still at hand."""
    return bool(changes) and type(changes[0]) is slice and index >= changes[0].start


def rebuilt(frame: Frame, changes: Any) -> Any:
    if not isinstance(frame.parts, Remaining):
        parts = list(frame.parts)
        while changes:
            index, parts[index], changes = changes
        return frame.shape.join(frame.value, parts)
    made = []
    while changes:
        made.append(changes)
        changes = changes[2]
    # Each change is near the end of what has been copied so far, so that little has to move.
    parts, rest = [], iter(frame.parts.base)
    for where, new, _ in reversed(made):
        parts += islice(
            rest, max(0, (where.stop if type(where) is slice else where + 1) - len(parts))
        )
        parts[where] = new
    return frame.shape.join(frame.value, [*parts, *rest])


def is_as_entered(frame: Frame, path: Path, root: Any) -> bool:
    """Whether the frames lead down from `root` itself, through parts that no edit put there."""
    while True:
        parts = frame.parts
        if isinstance(parts, Remaining) and path[1] < parts.start + len(parts.fresh):
            return False
        if frame.above is None:
            return frame.value is root
        if frame.value is not frame.above.parts[path[0][1]]:
            return False
        frame, path = frame.above, path[0]


def refuse_cycle(frame: Frame | None) -> None:
    seen = set()
    while frame is not None:
        if id(frame.value) in seen:
            raise IRError(
                f"the tree has a cycle: a {type(frame.value).__name__} contains itself. "
                "Give the field that points back up `metadata=stratagem.ir.DATA`"
            )
        seen.add(id(frame.value))
        frame = frame.above
