"""Noticing that a rule has assigned to its input, and undoing it."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain
from operator import is_
from types import MemberDescriptorType
from typing import Any

from ..ir import Cursor, Handle
from ..ir.tree.shapes import fields

_ABSENT: Any = object()
_MUTABLE = list, dict, set
_LINKS = "parent", "arg_key", "index"
"""What sqlglot's constructors set in their children. Rules work on a copy, so that is harmless."""


class Snapshot:
    """The fields of the nodes of a tree, and the contents of the containers in them.

    Caches are not watched, so neither are private attributes, nor fields that `==` leaves out,
    unless they hold nodes or lists. Nor are the positions of `ast` nodes.
    """

    def __init__(self, start: Handle) -> None:
        self._fields: list[tuple[Any, str, Any]] = []
        self._contents: list[tuple[Any, list[Any], str]] = []
        if not isinstance(start, Cursor):
            return
        nodes, shapes = {id(place.node): place.node for place in start.walk()}, start.ir_shapes
        stack: list[tuple[Any, str]]
        stack = [(node, "the root") for node in nodes.values() if isinstance(node, _MUTABLE)]
        for node in nodes.values():
            is_linked = getattr(shapes[type(node)], "copy", None) is not None
            for name, is_cache in _attributes(node).items():
                value = getattr(node, name, _ABSENT)
                if is_linked and name in _LINKS:
                    continue
                if value is not getattr(node, name, _ABSENT):  # it is computed on each read
                    continue
                if not is_cache or id(value) in nodes or type(value) is list:
                    self._fields.append((node, name, value))
                    if id(value) not in nodes and isinstance(value, (*_MUTABLE, tuple)):
                        stack.append((value, f"{type(node).__name__}.{name}"))
        while stack:
            value, where = stack.pop()
            items = _items(value)
            if not isinstance(value, tuple):
                self._contents.append((value, items, where))
            for item in items:
                if isinstance(item, (*_MUTABLE, tuple)) and id(item) not in nodes:
                    nodes[id(item)] = item
                    stack.append((item, where))

    def restore(self) -> list[str]:
        """Undo all changes. Return the fields that had any, such as `BinOp.left`."""
        changed = []
        for node, name, value in self._fields:
            if getattr(node, name, _ABSENT) is not value:
                changed.append(f"{type(node).__name__}.{name}")
                if value is _ABSENT:
                    object.__delattr__(node, name)
                else:
                    object.__setattr__(node, name, value)
        for container, items, where in self._contents:
            now = _items(container)
            if len(now) != len(items) or not all(map(is_, now, items)):
                changed.append(where)
                _refill(container, items)
        return list(dict.fromkeys(changed))


def _attributes(node: Any) -> dict[str, bool]:
    """The names under which a node stores values, each with whether it may be a cache."""
    declared, slots = _declared(node.__class__)
    if declared is not None:
        return declared
    names = *slots, *getattr(node, "__dict__", ())
    return {name: name.startswith("_") or not hasattr(node, name) for name in names}


@lru_cache(maxsize=1024)
def _declared(cls: Any) -> tuple[dict[str, bool] | None, list[str]]:
    if (found := fields(cls)) is not None:
        return {name: not is_compared for name, _, is_compared in found}, []
    members = (member for base in cls.__mro__ for member in vars(base).items())
    return None, [name for name, it in members if isinstance(it, MemberDescriptorType)]


def _items(container: Any) -> list[Any]:
    return list(chain(*container.items()) if isinstance(container, dict) else container)


def _refill(container: Any, items: list[Any]) -> None:
    container.clear()
    if isinstance(container, list):
        container.extend(items)
    elif isinstance(container, dict):
        container.update(dict(zip(items[::2], items[1::2])))
    else:
        container.update(items)
