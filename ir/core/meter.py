"""Measuring programs, so that a run that does not converge can be stopped."""

from __future__ import annotations

import sys
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .handle import Handle


class Meter:
    """The measures of one IR's programs. These defaults work for any IR, by walking the program."""

    base_rewrites = 50_000
    """How many rewrites of a small program take a few seconds."""
    check_interval = sys.maxsize
    """The most rewrites to allow between two checks of a run."""

    def size(self, place: Any, enough: int) -> int:
        """Roughly how many places the program has. Counting may stop at `enough`."""
        top: Handle = place
        while parent := top.parent:
            top = parent
        return sum(1 for _ in islice(top.walk(), enough))

    def shared_size(self, place: Any, size: int) -> int:
        """`size`, or less if that counts the places below a shared node more than once."""
        return size

    def node_count(self, place: Any) -> int:
        """How many nodes the program has, counting a shared node once."""
        return self.size(place, sys.maxsize)

    def is_larger(self, place: Any, limit: int) -> bool:
        """Whether the program takes the memory of more than `limit` nodes."""
        return self.node_count(place) > limit

    def is_too_deep(self, place: Any, start: Any) -> bool:
        """Whether `place` is nested far deeper than any place in the program of `start`."""
        return False
