"""Measuring trees, in which a node may be at many places."""

from __future__ import annotations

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
        seen: dict[int, Any] = {}
        count, stack, shapes = 0, [place.ir_top().node], place.ir_shapes
        while stack and count < size:
            if shape := shapes[type(value := stack.pop())]:
                count += 1
                if id(value) not in seen:
                    seen[id(value)] = value
                    stack += shape.split(value)
        return count

    def node_count(self, place: Cursor) -> int:
        seen: dict[int, Any] = {}
        stack, shapes = [place.ir_top().node], place.ir_shapes
        while stack:
            value = stack.pop()
            if (shape := shapes[type(value)]) and id(value) not in seen:
                seen[id(value)] = value
                stack += shape.split(value)
        return len(seen)
