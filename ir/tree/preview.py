"""A short text for a tree of any size. The tree's own `repr` would recurse all the way down."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import TYPE_CHECKING, Any

from .shapes import SHAPES, fields, has_own

if TYPE_CHECKING:
    from .cursor import Cursor

_WIDTH, _DEPTH = 72, 4


def preview(value: Any) -> str:
    text = "".join(islice(_pieces(value, _DEPTH), _WIDTH))
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."


def _pieces(value: Any, depth: int) -> Iterator[str]:
    shape, name = SHAPES[type(value)], type(value).__name__
    if shape is None:
        yield leaf_text(value)
        return
    if own := getattr(type(value), "__preview__", None):
        yield " ".join(own(value).split())
        return
    parts = shape.split(value)
    if shape.is_custom and not parts and has_own(value, "__repr__"):
        yield leaf_text(value)
        return
    if not shape.is_custom and (found := fields(type(value))) and not parts:
        parts = [getattr(value, field, None) for field, _, _ in found]
    brackets = (f"{name}(", ")") if shape.is_node else "{}" if isinstance(value, Mapping) else "[]"
    yield brackets[0]
    for index, part in enumerate(parts):
        if index:
            yield ", "
        if not depth:
            yield "..."
            break
        if isinstance(value, Mapping) and not shape.is_node:
            yield f"{shape.label(value, index)[1:-1]}: "
        yield from _pieces(part, depth - 1)
    yield brackets[1]


def leaf_text(value: Any) -> str:
    """One short line, with no address in it, and no order that depends on the hash seed."""
    name = type(value).__name__
    if isinstance(value, Enum):
        return f"{name}.{value.name}"
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    if not has_own(value, "__repr__"):
        return f"{name}()"
    try:
        if isinstance(value, int):
            repr(value)  # for too many digits, some versions of reprlib return an address
        if isinstance(value, str | int | set | frozenset):
            return reprlib.repr(value)
        return " ".join(repr(value).split())
    except Exception:  # a `repr` that fails must not hide the message that needs it
        return f"{name}(...)"


def caption(place: Cursor) -> str:
    """A node's class and data, without its children."""
    node, shapes = place.node, place.ir_shapes
    if next(place.children(), None) is None or (shape := shapes[type(node)]) is None:
        return preview(node)
    data = [
        preview(part) for part in shape.split(node) if not shapes[type(part)] and part is not None
    ]
    return type(node).__name__ + (f"({', '.join(data)})" if data else "")


def outline(top: Cursor, limit: int) -> str:
    """An indented line for each of the first `limit + 1` nodes."""
    depths, lines = {top: 0}, []
    for place in islice(top.walk(), limit + 1):
        lines.append("  " * depths[place] + caption(place))
        depths |= dict.fromkeys(islice(place.children(), limit), depths[place] + 1)
    return "\n".join(lines)
