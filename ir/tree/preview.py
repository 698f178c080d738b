"""A short text for a tree of any size. The tree's own `repr` would recurse all the way down."""

import reprlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from .shapes import SHAPES, fields, has_own

_WIDTH, _DEPTH = 72, 4


def preview(value: Any) -> str:
    text = "".join(islice(_pieces(value, _DEPTH), _WIDTH))
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."


def _pieces(value: Any, depth: int) -> Iterator[str]:
    shape, name = SHAPES[type(value)], type(value).__name__
    if shape is None:
        # The default repr holds an address, and a set's follows the hash seed.
        has_repr = has_own(value, "__repr__") and not callable(value)
        yield reprlib.repr(value) if has_repr else getattr(value, "__name__", f"{name}()")
        return
    parts = shape.split(value)
    if shape.is_custom and not parts and has_own(value, "__repr__"):
        yield reprlib.repr(value)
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
        yield from _pieces(part, depth - 1)
    yield brackets[1]
