"""The frames of a zipper: one for each ancestor of a cursor's node."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.errors import IRError
from .shapes import Shape

CYCLE_CHECK = 0x7FFF
"""A descent checks for a cycle at each depth that has all these bits set."""


class Frame(NamedTuple):
    """The parent of a place, as it was when the cursor entered it. It may be a container."""

    above: Frame | None
    value: Any
    shape: Shape
    parts: Sequence[Any]
    changes: Any
    """The earlier parts that have been replaced since, as a cons list of (index, part, rest)."""
    notes: dict[int, Any]
    """The environments that were computed from this frame and those above it."""


_new = tuple.__new__  # skips the Python-level constructor of a named tuple


def enter(above: Frame | None, value: Any, shape: Any, parts: Sequence[Any], depth: int) -> Frame:
    """The frame for going down into `value`."""
    if depth & CYCLE_CHECK == CYCLE_CHECK:
        refuse_cycle(above)
    return _new(Frame, (above, value, shape, parts, None, {}))


def with_changes(frame: Frame, changes: Any) -> Frame:
    """The frame with other changes, and without its notes, which may no longer be true."""
    return _new(Frame, (*frame[:4], changes, {}))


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
