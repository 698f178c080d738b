"""How to take a Python object apart and put it together again.

A *node* is a place in a tree. A *container*, such as a list, holds nodes but is not a place.
Anything else is *data*.
"""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from enum import Enum
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

import attrs
from pyrsistent import PMap, PVector, pvector

from .records import joiner, splitter

T = TypeVar("T")

DATA: Mapping[str, bool] = MappingProxyType({"stratagem.data": True})
"""Metadata for a field that holds no children: `type: Type = field(metadata=DATA)`."""

_AST_DATA = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


@attrs.frozen
class Shape:
    """How to take the instances of a class apart, and rebuild them.

    `split(value)` lists its parts, which are children or data. `join(value, parts)` returns a copy
    of `value` with other parts.
    """

    split: Callable[[Any], Sequence[Any]]
    join: Callable[[Any, list[Any]], Any]
    label: Callable[[Any, int], str]
    """The Python syntax that selects a part, such as `.lhs` or `[2]`."""
    is_node: bool = True
    is_custom: bool = False
    """`join` is the user's, and may simplify: it need not keep the class or the parts."""
    sole: str | None = None
    """The field that is its only part, if it has just one. Most leaves do."""
    open: Callable[[Any], Any] = attrs.field()
    """`split`, as a new list that the caller may change. It may be empty if no part is a child."""

    @open.default
    def _open(self) -> Callable[[Any], list[Any]]:
        split = self.split
        return list if split is tuple else lambda value: list(split(value))


class _Shapes(dict[type, Shape | None]):
    """The shape of each class, computed when it is first needed. Data has none."""

    def __init__(self) -> None:
        self.registered: dict[type, Shape | None] = {}
        self.data: set[type] = set()
        """The classes met so far that have no shape."""

    def __missing__(self, cls: type) -> Shape | None:
        base = next((base for base in cls.__mro__ if base in self.registered), None)
        shape = self[cls] = self.registered[base] if base else _derive(cls)
        if shape is None:
            self.data.add(cls)
        return shape

    def register(self, cls: type, shape: Shape | None) -> None:
        if not isinstance(cls, type):
            raise TypeError(f"expected a class, not {cls!r}")
        self.registered[cls] = shape
        self.clear()
        self.data.clear()


SHAPES = _Shapes()


def register_tree(
    cls: type[T],
    children: Callable[[T], Iterable[Any]],
    rebuild: Callable[[T, tuple[Any, ...]], Any],
) -> None:
    """Make instances of `cls` and its subclasses nodes.

    `children(node)` lists a node's children, and `rebuild(node, children)` makes one like it with
    other children. For SymPy: `register_tree(Basic, lambda e: e.args, lambda e, a: e.func(*a))`.
    """
    shape = Shape(
        lambda node: tuple(children(node)),
        lambda node, parts: rebuild(node, tuple(parts)),
        _subscript,
        is_custom=True,
    )
    SHAPES.register(cls, shape)


def register_data(cls: type[T]) -> type[T]:
    """Make instances of `cls` and its subclasses data, which no traversal enters.

    It returns `cls`, so it can be used as a decorator.
    """
    SHAPES.register(cls, None)
    return cls


def is_node(value: object) -> bool:
    shape = SHAPES[type(value)]
    return shape is not None and shape.is_node


def has_own(value: object, method: str) -> bool:
    """Whether its class overrides this method of `object`."""
    return getattr(type(value), method) is not getattr(object, method)


def fields(cls: type) -> list[tuple[str, bool, bool]] | None:
    """The fields of a record class, each as (name, may hold children, is compared)."""
    if attrs.has(cls):
        found = [(f.name, f.metadata, f.eq) for f in attrs.fields(cls)]
    elif dataclasses.is_dataclass(cls):
        found = [(f.name, f.metadata, f.compare) for f in dataclasses.fields(cls)]
    elif issubclass(cls, ast.AST | tuple) and hasattr(cls, "_fields"):
        found = [(name, {}, True) for name in cls._fields]
    else:
        return None
    return [(name, not meta.get("stratagem.data"), bool(eq)) for name, meta, eq in found]


def _derive(cls: type) -> Shape | None:
    if issubclass(cls, (Enum, *_AST_DATA)):
        return None
    found = fields(cls)
    if found is not None:
        names = [name for name, has_children, _ in found if has_children]
        if issubclass(cls, tuple):
            return Shape(tuple, _join_named_tuple, lambda _, index: f".{names[index]}")
        join = joiner(cls, names)
        if issubclass(cls, getattr(ast, "Interpolation", ())):
            join = partial(_join_interpolation, join)
        return Shape(
            splitter(names),
            join,
            lambda _, index: f".{names[index]}",
            sole=names[0] if len(names) == 1 else None,
            open=splitter(names, SHAPES.data),
        )
    if issubclass(cls, tuple):
        return Shape(tuple, lambda _, parts: tuple.__new__(cls, parts), _subscript, False)
    if issubclass(cls, list):
        return Shape(tuple, _join_list, _subscript, False)
    if issubclass(cls, PVector):
        return Shape(tuple, lambda _, parts: pvector(parts), _subscript, False)
    if issubclass(cls, dict | PMap | MappingProxyType):
        return Shape(_split_mapping, _join_mapping, lambda m, i: f"[{ordered_keys(m)[i]!r}]", False)
    return None


def _subscript(_: object, index: int) -> str:
    return f"[{index}]"


def _join_named_tuple(node: Any, parts: list[Any]) -> Any:
    return tuple.__new__(type(node), parts)


def _join_interpolation(join: Callable[..., Any], old: Any, parts: list[Any]) -> Any:
    """A field of a t-string also stores the text of its expression, which `ast.unparse` prints."""
    new = join(old, parts)
    if new.value is not old.value and isinstance(new.value, ast.expr):
        # Inside braces, so that a lambda gets its parentheses.
        new.str = ast.unparse(ast.FormattedValue(new.value, -1))[1:-1].lstrip()
    return new


def _join_list(old: list[Any], parts: list[Any]) -> list[Any]:
    made = copy(old)
    made[:] = parts
    return made


def ordered_keys(mapping: Mapping[Any, Any]) -> list[Any]:
    # A pmap's own order changes with the hash seed.
    return sorted(mapping, key=repr) if isinstance(mapping, PMap) else list(mapping)


def _split_mapping(mapping: Mapping[Any, Any]) -> Sequence[Any]:
    return [mapping[key] for key in ordered_keys(mapping)]


def _join_mapping(old: Any, parts: list[Any]) -> Any:
    items = dict(zip(ordered_keys(old), parts))
    if isinstance(old, PMap):
        return old.update(items)
    if isinstance(old, MappingProxyType):
        return MappingProxyType(items)
    made = copy(old)
    for key, part in items.items():
        made[key] = part
    return made
