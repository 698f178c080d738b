"""The text of a tree's lines. A small subtree is one line; a large one has a line per child."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from ...ir.tree.libraries import library_base
from ...ir.tree.preview import leaf_text, preview
from ...ir.tree.records import UNSET
from ...ir.tree.shapes import Shapes, fields, has_own, ordered_keys, shapes_of

WIDTH = 60
"""A subtree goes on one line if its text is no longer than this."""

_MAX_NODE_DATA, _MAX_CONTAINER_DATA = 500, 100_000
"""Longer data gets only a preview. A node in a data field may be a link back to the parent."""

Show: TypeAlias = Callable[[Any], str]


class TreeText:
    """Prints the trees that have these shapes. A list or a dict is never printed as a node."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes_of(None, [cls for cls in shapes.named if library_base(cls)])

    def one_line(self, value: Any) -> str | None:
        """The text of a leaf or of a small subtree, or None if the subtree is too large."""
        return (
            self._leaf(value)
            if self._is_leaf(value)
            else _flatten(self._pieces(value, self._data), WIDTH)
        )

    def heading(self, value: Any) -> str:
        """The first line of a large subtree: its class, and the data in its fields."""
        name = type(value).__name__
        shown = self._shown_fields(value, self._data) or self._own_data(value, self._data)
        data = [f"{key}={text}" for key, text in shown if isinstance(text, str)]
        return f"{name}({', '.join(data)})" if data else name

    def branches(self, value: Any) -> tuple[list[str], list[Any]]:
        """The labels and the values of the children that are listed under the heading."""
        shape = self.shapes[type(value)]
        assert shape is not None
        if (record := self._shown_fields(value, lambda _: "")) is not None:
            found = [(field, part[0]) for field, part in record if not isinstance(part, str)]
            return [f"{field}: " for field, _ in found], [part for _, part in found]
        parts = list(shape.split(value))
        if isinstance(value, Mapping) and not shape.is_node:
            return [f"{self._data(key)}: " for key in ordered_keys(value)], parts
        return [""] * len(parts), parts

    def _shown_fields(self, value: Any, show: Show) -> list[tuple[str, str | tuple[Any]]] | None:
        """The fields to show, each with its text if it is data, or else its child in a tuple."""
        shape, declared = self.shapes[type(value)], fields(type(value))
        if shape is None or shape.is_custom or not shape.is_node:
            return None
        if declared is None:  # a library's node, which names its parts
            parts = enumerate(shape.split(value))
            named = [(shape.label(value, at)[1:], part) for at, part in parts if part is not UNSET]
            return [(key, (it,) if self.shapes[type(it)] else show(it)) for key, it in named]
        found: list[tuple[str, str | tuple[Any]]] = []
        for name, has_children, is_compared in declared:
            part = getattr(value, name, UNSET)
            if part is UNSET or (isinstance(value, ast.AST) and _is_default(value, name, part)):
                continue
            if has_children and self.shapes[type(part)]:
                found.append((name, (part,)))
            elif is_compared:
                found.append((name, show(part)))
        return found

    def _own_data(self, node: Any, show: Show) -> list[tuple[str, str]]:
        """The public attributes of a registered node, other than its links to other nodes."""
        shape = self.shapes[type(node)]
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
        return [
            (name, show(value)) for name, value in found.items() if self._is_data(value, children)
        ]

    def _is_data(self, value: Any, children: set[int]) -> bool:
        """Whether an attribute is worth showing: it is not empty, and holds no registered node."""
        shape = self.shapes[type(value)]
        if shape is None or shape.is_node:
            return not (value is None or id(value) in children or (shape and shape.is_custom))
        parts = shape.split(value)
        return bool(parts) and all(part is None or self._is_data(part, children) for part in parts)

    def _pieces(self, value: Any, show: Show) -> Iterator[Any]:
        """Yield the strings of a one-line text, with a nested iterator for each child."""
        if self._is_leaf(value):
            yield self._leaf(value)
            return
        shape = self.shapes[type(value)]
        assert shape is not None
        ends = (f"{type(value).__name__}(", ")") if shape.is_node else _brackets(value)
        yield ends[0]
        if (record := self._shown_fields(value, show)) is not None:
            declared, is_named = fields(type(value)) or [], False
            for index, (name, part) in enumerate(record):
                # Keywords after a skipped field.
                is_named = is_named or not declared or name != declared[index][0]
                yield ", " * bool(index) + f"{name}=" * is_named
                yield part if isinstance(part, str) else self._pieces(part[0], show)
        else:
            data = [f"{key}={text}" for key, text in self._own_data(value, show)]
            yield ", ".join(data)
            for index, (label, child) in enumerate(zip(*self.branches(value)), len(data)):
                yield ", " * bool(index) + label
                yield self._pieces(child, show)
        yield ends[1]

    def _is_leaf(self, value: Any) -> bool:
        shape = self.shapes[type(value)]
        if shape is None:
            return True
        return shape.is_custom and has_own(value, "__repr__") and not shape.split(value)

    def _leaf(self, value: Any) -> str:
        """The whole text of a leaf. It is shortened later, when it is known where it changed."""
        if type(value) in (str, int):
            with suppress(ValueError):  # an integer can have too many digits to print
                return repr(value)
        if type(value) in (set, frozenset) and value:
            texts = sorted(map(self._data, value), key=lambda text: (len(text), text))
            items = f"{{{', '.join(texts)}}}"
            return items if type(value) is set else f"frozenset({items})"
        if isinstance(value, ast.AST) and self.shapes[type(value)] is None:
            return f"{type(value).__name__}()"
        return leaf_text(value)

    def _data(self, value: Any) -> str:
        """The text of a field that is not a child, on one line."""
        if self._is_leaf(value):
            return self._leaf(value)
        short, limit = (
            preview(value),
            _MAX_NODE_DATA if self.shapes.is_node(value) else _MAX_CONTAINER_DATA,
        )
        return ("..." in short and _flatten(self._pieces(value, preview), limit)) or short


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


def _is_default(node: ast.AST, name: str, part: Any) -> bool:
    if part is None:
        return getattr(type(node), name, UNSET) is None  # the field is optional
    return isinstance(part, ast.Load) or (isinstance(part, list) and not part)


def _brackets(value: Any) -> tuple[str, str]:
    if isinstance(value, tuple):
        return "(", ",)" if len(value) == 1 else ")"
    return ("{", "}") if isinstance(value, Mapping) else ("[", "]")
