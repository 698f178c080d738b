"""Measuring trees, in which a node may be at many places."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..core.meter import Meter

if TYPE_CHECKING:
    from .cursor import Cursor


class TreeMeter(Meter):
    base_rewrites = 300_000

    def size(self, place: Cursor, enough: int) -> int:
        count, stack, shapes = 0, [place.ir_top().node], place.ir_shapes
        while stack and count < enough:
            if shape := shapes[type(value := stack.pop())]:
                count += 1
                stack += shape.split(value)
        return count

    def shared_size(self, place: Cursor, size: int) -> int:
        return sum(1 for _ in islice(_nodes(place), size))

    def node_count(self, place: Cursor) -> int:
        return len({id(node): node for node in _nodes(place)})


def _nodes(place: Cursor) -> Iterator[Any]:
    """The nodes and containers of the whole tree. A shared one is opened only once."""
    shapes = place.ir_shapes
    return (value for value in shapes.values_in(place.ir_top().node) if shapes[type(value)])
