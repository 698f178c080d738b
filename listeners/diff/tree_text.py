"""The text of a tree's lines. A small subtree is one line; a large one has a line per child."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

from ...ir.tree.preview import leaf_text, preview
from ...ir.tree.records import UNSET
from ...ir.tree.shapes import SHAPES, fields, has_own, is_node, ordered_keys

WIDTH = 60
"""A subtree goes on one line if its text is no longer than this."""

_MAX_NODE_DATA, _MAX_CONTAINER_DATA = 500, 100_000
"""Longer data gets only a preview. A node in a data field may be a link back to the parent."""

Show: TypeAlias = Callable[[Any], str]

_fields: Callable[[Any], list[tuple[str, bool, bool]] | None] = lru_cache(maxsize=1024)(fields)


def one_line(value: Any) -> str | None:
    """The text of a leaf or of a small subtree, or None if the subtree is too large."""
    return _leaf(value) if _is_leaf(value) else _flatten(_pieces(value, _data), WIDTH)


def _flatten(pieces: Iterator[Any], width: int) -> str | None:
    text, stack = "", [pieces]
    while stack and len(text) <= width:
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
    shown = _shown_fields(value, _data) or _own_data(value, _data)
    data = [f"{key}={text}" for key, text in shown if isinstance(text, str)]
    return f"{name}({', '.join(data)})" if data else name


def branches(value: Any) -> tuple[list[str], list[Any]]:
    """The labels and the values of the children that are listed under the heading."""
    shape = SHAPES[type(value)]
    assert shape is not None
    if (record := _shown_fields(value, lambda _: "")) is not None:
        found = [(field, part[0]) for field, part in record if not isinstance(part, str)]
        return [f"{field}: " for field, _ in found], [part for _, part in found]
    parts = list(shape.split(value))
    if isinstance(value, Mapping) and not shape.is_node:
        return [f"{_data(key)}: " for key in ordered_keys(value)], parts
    return [""] * len(parts), parts


def _shown_fields(value: Any, show: Show) -> list[tuple[str, str | tuple[Any]]] | None:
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
            found.append((name, show(part)))
    return found


def _own_data(node: Any, show: Show) -> list[tuple[str, str]]:
    """The public attributes of a registered node, other than its links to other nodes."""
    shape = SHAPES[type(node)]
    if shape is None or not shape.is_custom:
        return []
    state = None
    with suppress(Exception):  # a class may refuse to be pickled
        state = node.__getstate__()  # by convention, this leaves out caches
    found: dict[str, Any] = {}
    for part in state if isinstance(state, tuple) else [state]:  # a `__dict__`, and slots
        for key, value in part.items() if isinstance(part, dict) else ():
            if hasattr(node, name := str(key).lstrip("_")):
                items = value.items() if type(value) is dict else None
                found |= {f"{name}[{k!r}]": v for k, v in items} if items else {name: value}
    children = {id(child) for child in shape.split(node)}
    return [(name, show(value)) for name, value in found.items() if _is_data(value, children)]


def _is_data(value: Any, children: set[int]) -> bool:
    """Whether an attribute is worth showing: it is not empty, and holds no registered node."""
    shape = SHAPES[type(value)]
    if shape is None or shape.is_node:
        return not (value is None or id(value) in children or (shape and shape.is_custom))
    parts = shape.split(value)
    return bool(parts) and all(part is None or _is_data(part, children) for part in parts)


def _is_default(node: ast.AST, name: str, part: Any) -> bool:
    if part is None:
        return getattr(type(node), name, UNSET) is None  # the field is optional
    return isinstance(part, ast.Load) or (isinstance(part, list) and not part)


def _pieces(value: Any, show: Show) -> Iterator[Any]:
    """Yield the strings of a one-line text, with a nested iterator for each child."""
    if _is_leaf(value):
        yield _leaf(value)
        return
    shape = SHAPES[type(value)]
    assert shape is not None
    ends = (f"{type(value).__name__}(", ")") if shape.is_node else _brackets(value)
    yield ends[0]
    if (record := _shown_fields(value, show)) is not None:
        declared, is_named = _fields(type(value)) or [], False
        for index, (name, part) in enumerate(record):
            is_named = is_named or name != declared[index][0]  # keywords after a skipped field
            yield ", " * bool(index) + f"{name}=" * is_named
            yield part if isinstance(part, str) else _pieces(part[0], show)
    else:
        data = [f"{key}={text}" for key, text in _own_data(value, show)]
        yield ", ".join(data)
        for index, (label, child) in enumerate(zip(*branches(value)), len(data)):
            yield ", " * bool(index) + label
            yield _pieces(child, show)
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
    """The whole text of a leaf. It is shortened later, when it is known where it changed."""
    if type(value) in (str, int):
        with suppress(ValueError):  # an integer can have too many digits to print
            return repr(value)
    if type(value) in (set, frozenset) and value:
        items = f"{{{', '.join(sorted(map(_data, value), key=lambda text: (len(text), text)))}}}"
        return items if type(value) is set else f"frozenset({items})"
    if isinstance(value, ast.AST) and SHAPES[type(value)] is None:
        return f"{type(value).__name__}()"
    return leaf_text(value)


def _data(value: Any) -> str:
    """The text of a field that is not a child, on one line."""
    if _is_leaf(value):
        return _leaf(value)
    short, limit = preview(value), _MAX_NODE_DATA if is_node(value) else _MAX_CONTAINER_DATA
    return ("..." in short and _flatten(_pieces(value, preview), limit)) or short
