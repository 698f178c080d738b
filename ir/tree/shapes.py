"""Which classes are nodes.

A *node* is a place in a tree. A *container*, such as a list, holds nodes but is not a place.
Anything else is *data*.
"""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from functools import lru_cache
from types import MappingProxyType
from typing import Any, TypeVar

from .containers import container_shape, join_tuple, ordered_keys as ordered_keys
from .libraries import library_base, library_shape
from .records import joiner, splitter
from .registry import register, registered, tables
from .shape import Shape, custom_shape, subscript

T = TypeVar("T")

DATA: Mapping[str, bool] = MappingProxyType({"stratagem.data": True})
"""Metadata for a field that holds no children: `type: Type = field(metadata=DATA)`."""

_AST_DATA = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)
_LEAF = Shape(lambda node: (), lambda node, parts: node, subscript)


class Shapes(dict[type, Shape | None]):
    """The shape of each class in one tree, computed when it is first needed. Data has none."""

    def __init__(self, named: frozenset[type], has_libraries: bool) -> None:
        self.named = tuple(named)
        """The classes that are nodes here, though they are not in every tree."""
        self.has_libraries = has_libraries
        """The nodes of all libraries count as named."""
        self.data: set[type] = set()
        """The classes met so far that have no shape."""

    def __missing__(self, cls: type) -> Shape | None:
        shape = self[cls] = self._derive(cls)
        if shape is None:
            self.data.add(cls)
        return shape

    def _derive(self, cls: type) -> Shape | None:
        is_named, declared = issubclass(cls, self.named), fields(cls)
        for base in filter(registered.__contains__, cls.__mro__):
            # What rebuilds a plain tuple or dict would not keep a record that derives from one.
            if not (registered[base] and declared is not None and base.__module__ == "builtins"):
                return registered[base]
        if (library := library_base(cls)) and (is_named or self.has_libraries):
            return library_shape(cls, library)
        if issubclass(cls, (Enum, *_AST_DATA)):
            return _LEAF if is_named else None
        if declared is not None:
            return self._record(cls, [name for name, has_children, _ in declared if has_children])
        return container_shape(cls, is_named) or (_LEAF if is_named else None)

    def _record(self, cls: type, names: list[str]) -> Shape:
        from .libraries import with_conventions

        def label(_: object, index: int) -> str:
            return f".{names[index]}"

        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return Shape(tuple, join_tuple, label)
        sole = names[0] if len(names) == 1 else None
        opener = splitter(names, self.data)
        shape = Shape(splitter(names), joiner(cls, names), label, sole=sole, open=opener)
        return with_conventions(cls, names, shape)

    def is_node(self, value: object) -> bool:
        shape = self[type(value)]
        return shape is not None and shape.is_node

    def values_in(self, top: Any) -> Iterator[Any]:
        """`top` and the parts below it, data included. A shared value is opened only once."""
        seen, stack = {}, [top]
        while stack:
            yield (value := stack.pop())
            if (shape := self[type(value)]) and id(value) not in seen:
                seen[id(value)] = value
                stack += shape.split(value)

    def has_custom(self, top: Any) -> bool:
        """Whether a node at or below `top` is rebuilt by a constructor that may simplify."""
        shapes = (self[type(value)] for value in self.values_in(top))
        is_possible = bool(self.named) or any(registered.values())
        return is_possible and any(shape and shape.is_custom for shape in shapes)


def _table(named: Iterable[type] = (), has_libraries: bool = False) -> Shapes:
    key = frozenset(named), has_libraries
    return tables[key] if key in tables else tables.setdefault(key, Shapes(*key))


SHAPES = _table()
"""The shapes in a tree of the user's own classes."""
ALL_SHAPES = _table(has_libraries=True)


def shapes_of(root: Any, nodes: type | Iterable[type] = ()) -> Shapes:
    """The shapes in the tree with this root, if the classes in `nodes` are nodes too."""
    if not nodes and SHAPES[type(root)] is not None:
        return SHAPES
    from .libraries import library_base

    named = list(nodes) if isinstance(nodes, Iterable) and not isinstance(nodes, type) else [nodes]
    if not all(isinstance(cls, type) for cls in named):
        raise TypeError(f"nodes= takes classes, such as (dict, list), not {nodes!r}")
    return _table(filter(None, [*named, library_base(type(root))]))


def register_tree(
    cls: type[T],
    children: Callable[[T], Iterable[Any]],
    rebuild: Callable[[T, tuple[Any, ...]], Any],
) -> None:
    """Make instances of `cls` and its subclasses nodes.

    `children(node)` lists a node's children, and `rebuild(node, children)` makes one like it with
    other children. After a splice, there may be more or fewer of them.
    """
    register(cls, custom_shape(children, rebuild))


is_node = SHAPES.is_node


def has_own(value: object, method: str) -> bool:
    """Whether its class overrides this method of `object`."""
    return getattr(type(value), method) is not getattr(object, method)


def fields(cls: type) -> list[tuple[str, bool, bool]] | None:
    """The fields of a record class, each as (name, may hold children, is compared)."""
    return _fields(cls)


@lru_cache(maxsize=1024)
def _fields(cls: type) -> list[tuple[str, bool, bool]] | None:
    if not (hasattr(cls, "__attrs_attrs__") or dataclasses.is_dataclass(cls)):
        is_record = issubclass(cls, ast.AST | tuple) and hasattr(cls, "_fields")
        return [(name, True, True) for name in cls._fields] if is_record else None  # type: ignore[attr-defined]
    found: dict[str, tuple[str, bool, bool]] = {}
    for base in cls.__mro__[::-1]:  # attrs and dataclasses each ignore the other's fields
        own = [(f.name, f.metadata, f.eq) for f in vars(base).get("__attrs_attrs__", ())]
        if "__dataclass_fields__" in vars(base):
            own += [(f.name, f.metadata, f.compare) for f in dataclasses.fields(base)]
        for name, metadata, is_compared in own:
            found.pop(name, None)
            found[name] = name, not metadata.get("stratagem.data"), bool(is_compared)
    return list(found.values())
