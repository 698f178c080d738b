"""How to take a Python object apart and put it together again.

A *node* is a place in a tree. A *container* is looked through, and anything else is data.
"""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from enum import Enum
from functools import cached_property
from operator import attrgetter
from types import MappingProxyType, MemberDescriptorType
from typing import Any, TypeVar

import attrs
from pyrsistent import PMap, PVector, pvector

T = TypeVar("T")

DATA: Mapping[str, bool] = MappingProxyType({"stratagem.data": True})
"""Metadata for a field that holds no children: `type: Type = field(metadata=DATA)`."""

_UNSET: Any = object()
_AST_DATA = (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)


@attrs.frozen
class Shape:
    """`join(value, parts)` is `value` with other parts than `split(value)`: children or data."""

    split: Callable[[Any], Sequence[Any]]
    join: Callable[[Any, list[Any]], Any]
    label: Callable[[Any, int], str]
    """How Python spells the way to a part, such as `.lhs` or `[2]`."""
    is_node: bool = True
    is_custom: bool = False
    """`join` is the user's, and may simplify: it need not keep the class or the parts."""


class _Shapes(dict[type, Shape | None]):
    """The shape of each class, worked out when it is first met. Data has none."""

    def __init__(self) -> None:
        self.registered: dict[type, Shape | None] = {}

    def __missing__(self, cls: type) -> Shape | None:
        base = next((base for base in cls.__mro__ if base in self.registered), None)
        shape = self[cls] = self.registered[base] if base else _derive(cls)
        return shape

    def register(self, cls: type, shape: Shape | None) -> None:
        if not isinstance(cls, type):
            raise TypeError(f"expected a class, not {cls!r}")
        self.registered[cls] = shape
        self.clear()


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
    """Make instances of `cls` and its subclasses data, which no traversal enters. A decorator."""
    SHAPES.register(cls, None)
    return cls


def is_node(value: object) -> bool:
    shape = SHAPES[type(value)]
    return shape is not None and shape.is_node


def has_own(value: object, method: str) -> bool:
    """Does its class override this method of `object`?"""
    return getattr(type(value), method) is not getattr(object, method)


def fields(cls: type) -> list[tuple[str, bool, bool]] | None:
    """For each field of a record class: its name, may it hold children, is it compared."""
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
        return Shape(_splitter(names), _joiner(cls, names), lambda _, index: f".{names[index]}")
    if issubclass(cls, tuple):
        return Shape(tuple, lambda _, parts: tuple.__new__(cls, parts), _subscript, False)
    if issubclass(cls, list):
        return Shape(tuple, _join_list, _subscript, False)
    if issubclass(cls, PVector):
        return Shape(tuple, lambda _, parts: pvector(parts), _subscript, False)
    if issubclass(cls, dict | PMap | MappingProxyType):
        return Shape(_split_mapping, _join_mapping, lambda m, i: f"[{_keys(m)[i]!r}]", False)
    return None


def _subscript(_: object, index: int) -> str:
    return f"[{index}]"


def _splitter(names: list[str]) -> Callable[[Any], Sequence[Any]]:
    if not names:
        return lambda node: ()
    get, single = attrgetter(*names), len(names) == 1

    def split(node: Any) -> Sequence[Any]:
        try:
            return (get(node),) if single else get(node)
        except AttributeError:  # an `init=False` field, or an optional one of `ast`, may be unset
            return [getattr(node, name, _UNSET) for name in names]

    return split


def _joiner(cls: type, names: list[str]) -> Callable[[Any, list[Any]], Any]:
    """Copy a record's state by hand: its `__init__` would convert, validate and reset again."""
    members = {name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()}
    caches = {name for name, member in members.items() if isinstance(member, cached_property)}
    # attrs turns the cached properties of a slotted class into slots that are not fields.
    if attrs.has(cls):
        declared = {field.name for field in attrs.fields(cls)}
        for base in cls.__mro__:
            if "__attrs_attrs__" in vars(base):
                caches |= set(vars(base).get("__slots__", ())) - declared
    slots = [
        name
        for name, member in members.items()
        if isinstance(member, MemberDescriptorType) and name not in (*names, *caches)
    ]
    has_dict = "__dict__" in members
    new, put = (cls.__new__ if issubclass(cls, ast.AST) else object.__new__), object.__setattr__

    def join(node: Any, parts: list[Any]) -> Any:
        made: Any = new(cls)
        if has_dict:
            state = made.__dict__
            state.update(node.__dict__)
            for name in caches:
                state.pop(name, None)
        for name in slots:
            if hasattr(node, name):
                put(made, name, getattr(node, name))
        if "_attrs_cached_hash" in members or (has_dict and "_attrs_cached_hash" in state):
            put(made, "_attrs_cached_hash", None)
        for name, part in zip(names, parts):
            if part is not _UNSET:
                put(made, name, part)
        return made

    return join


def _join_named_tuple(node: Any, parts: list[Any]) -> Any:
    return tuple.__new__(type(node), parts)


def _join_list(old: list[Any], parts: list[Any]) -> list[Any]:
    made = copy(old)
    made[:] = parts
    return made


def _keys(mapping: Mapping[Any, Any]) -> list[Any]:
    # A pmap's own order changes with the hash seed.
    return sorted(mapping, key=repr) if isinstance(mapping, PMap) else list(mapping)


def _split_mapping(mapping: Mapping[Any, Any]) -> Sequence[Any]:
    return [mapping[key] for key in _keys(mapping)]


def _join_mapping(old: Any, parts: list[Any]) -> Any:
    items = dict(zip(_keys(old), parts))
    if isinstance(old, PMap):
        return old.update(items)
    if isinstance(old, MappingProxyType):
        return MappingProxyType(items)
    made = copy(old)
    for key, part in items.items():
        made[key] = part
    return made
