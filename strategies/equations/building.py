"""The value of a pattern, given those of its variables."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...ir.tree.shapes import ALL_SHAPES
from .classes import construct
from .patterns import Bindings, Computed, Entries, Items, Literal, Node, Pattern, Rest


def build(pattern: Pattern, bound: Bindings) -> Any:
    """Nodes are made by their constructors, as they are in a rule that is a function."""
    match pattern:
        case Literal(value):
            shape = ALL_SHAPES[type(value)]
            return shape.copy(value) if shape and shape.copy else value
        case Node(cls, fields, like):
            values = {name: build(part, bound) for name, part in fields}
            return construct(cls, values, like and like.value)
        case Items(kind, items):
            return kind(_each(items, bound))
        case Entries(kind, keys, parts):
            return kind({key.value: build(part, bound) for key, part in zip(keys, parts)})
        case Computed(function, arguments):
            return function(*_each(arguments, bound))
    return bound[pattern.name]


def _each(patterns: Iterable[Pattern], bound: Bindings) -> list[Any]:
    values: list[Any] = []
    for part in patterns:
        values += bound[part.name] if type(part) is Rest else [build(part, bound)]
    return values
