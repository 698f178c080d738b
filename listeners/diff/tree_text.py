"""The text of a tree's lines. A small subtree is one line; a large one has a line per child."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ...ir.tree.preview import leaf_text, preview
from ...ir.tree.records import UNSET
from ...ir.tree.shapes import SHAPES, fields, has_own, ordered_keys
from .hunks import MAX_LENGTH, clip

WIDTH = 60
"""A subtree goes on one line if its text is no longer than this."""

_fields: Callable[[Any], list[tuple[str, bool, bool]] | None] = lru_cache(maxsize=1024)(fields)


def one_line(value: Any) -> str | None:
    """The text of a leaf or of a small subtree, or None if the subtree is too large."""
    if _is_leaf(value):
        return _leaf(value)
    text, stack = "", [_pieces(value)]
    while stack and len(text) <= WIDTH:
        piece = next(stack[-1], None)
        if piece is None:
            stack.pop()
        elif isinstance(piece, str):
            text += piece
        else:
            stack.append(piece)
    return None if stack else text


def heading(value: Any) -> str:
    """The first line of a large subtree: its class, and the data in its fields."""
    name = type(value).__name__
    data = [f"{key}={text}" for key, text in _shown_fields(value) or () if isinstance(text, str)]
    return clip(f"{name}({', '.join(data)})" if data else name)


def branches(value: Any) -> tuple[list[str], list[Any]]:
    """The labels and the values of the children that are listed under the heading."""
    shape = SHAPES[type(value)]
    assert shape is not None
    if (record := _shown_fields(value)) is not None:
        found = [(field, part[0]) for field, part in record if not isinstance(part, str)]
        return [f"{field}: " for field, _ in found], [part for _, part in found]
    parts = list(shape.split(value))
    if isinstance(value, Mapping) and not shape.is_node:
        return [f"{_leaf(key)}: " for key in ordered_keys(value)], parts
    return [""] * len(parts), parts


def _shown_fields(value: Any) -> list[tuple[str, str | tuple[Any]]] | None:
    """The fields to show, each with its text if it is data, or else with its child in a tuple."""
    shape, declared = SHAPES[type(value)], _fields(type(value))
    if shape is None or shape.is_custom or declared is None:
        return None
    found: list[tuple[str, str | tuple[Any]]] = []
    for name, has_children, is_compared in declared:
        part = getattr(value, name, UNSET)
        if part is UNSET or (isinstance(value, ast.AST) and _is_default(value, name, part)):
            continue
        if has_children and SHAPES[type(part)]:
            found.append((name, (part,)))
        elif is_compared:
            found.append((name, _leaf(part)))
    return found


def _is_default(node: ast.AST, name: str, part: Any) -> bool:
    if part is None:
        return getattr(type(node), name, UNSET) is None  # the field is optional
    return isinstance(part, ast.Load) or (isinstance(part, list) and not part)


def _pieces(value: Any) -> Iterator[Any]:
    """Yield the strings of a one-line text, with a nested iterator for each child."""
    if _is_leaf(value):
        yield _leaf(value)
        return
    shape = SHAPES[type(value)]
    assert shape is not None
    ends = (f"{type(value).__name__}(", ")") if shape.is_node else _brackets(value)
    yield ends[0]
    if (record := _shown_fields(value)) is not None:
        declared, is_named = _fields(type(value)) or [], False
        for index, (name, part) in enumerate(record):
            is_named = is_named or name != declared[index][0]  # keywords after a skipped field
            yield ", " * bool(index) + f"{name}=" * is_named
            yield part if isinstance(part, str) else _pieces(part[0])
    else:
        for index, (label, child) in enumerate(zip(*branches(value))):
            yield ", " * bool(index) + label
            yield _pieces(child)
    yield ends[1]


def _brackets(value: Any) -> tuple[str, str]:
    if isinstance(value, tuple):
        return "(", ",)" if len(value) == 1 else ")"
    return ("{", "}") if isinstance(value, Mapping) else ("[", "]")


def _is_leaf(value: Any) -> bool:
    shape = SHAPES[type(value)]
    if shape is None:
        return True
    return shape.is_custom and has_own(value, "__repr__") and not shape.split(value)


def _leaf(value: Any) -> str:
    if type(value) is str:
        return clip(repr(value if len(value) < 2 * MAX_LENGTH else clip(value)))
    if isinstance(value, ast.AST) and SHAPES[type(value)] is None:
        return f"{type(value).__name__}()"
    return clip(leaf_text(value) if _is_leaf(value) else preview(value))
