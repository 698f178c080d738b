"""Numbering Python values, so that equivalent ones have one number.

A *term* is a symbol and the terms of its parts. A *symbol* is all else that `equivalent` compares:
for most nodes their class, and for data the value itself.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...ir.tree.compare import has_written, same_tree
from ...ir.tree.instances import has_contents
from ...ir.tree.libraries import library_base
from ...ir.tree.records import UNSET
from ...ir.tree.shapes import Shapes, fields, has_own, ordered_keys
from ...strategies.equations.likeness import fingerprint

_WIDTH = 8
_ATOMS = frozenset([int, str, bytes, bool, type(None)])


class Group(tuple[Any, ...]):
    """Some parts of a wide value, which would otherwise need a table with as many columns."""


class Opaque(NamedTuple):
    """A node or a container that is data, because of the field that it is in."""

    value: Any


class Symbol(NamedTuple):
    cls: type
    size: int
    """The number of parts, before they are grouped."""
    example: Any
    """A value with this symbol, unless the class and the size say all."""


def grouped(parts: Sequence[Any], group: Callable[[Sequence[Any]], Any] = Group) -> Sequence[Any]:
    while len(parts) > _WIDTH:
        parts = [group(parts[at : at + _WIDTH]) for at in range(0, len(parts), _WIDTH)]
    return parts


def ungrouped(parts: Sequence[Any]) -> list[Any]:
    while parts and type(parts[0]) is Group:
        parts = [part for group in parts for part in group]
    return [bare(part) for part in parts]


def bare(value: Any) -> Any:
    return value.value if type(value) is Opaque else value


class Terms:
    """The numbering for one run. `named` has the classes and the fields that patterns mention."""

    def __init__(
        self, shapes: Shapes, weigh: Callable[[type], int], named: Mapping[type, set[str]]
    ) -> None:
        self.shapes, self._weigh, self._named = shapes, weigh, named
        self.weights: list[int] = []
        """The cost of each symbol."""
        self.matchable: dict[int, Symbol] = {}
        """The symbols that a pattern may stand for."""
        self.builders: dict[int, Callable[[list[Any]], Any]] = {}
        """For a symbol on a right side, what makes a value from its parts."""
        self.data: dict[int, int] = {}
        """The term of each symbol that is data."""
        self.rows: list[tuple[int, ...]] = []
        """The symbol and the parts of each term. The next two lists are by term too."""
        self.costs: list[int] = []
        self.values: list[Any] = []
        self.seen: dict[int, tuple[int, Sequence[Any], Any]] = {}
        """By the `id` of a value: its term, its parts, and itself, which keeps the `id` in use."""
        self._numbers: dict[tuple[int, ...], int] = {}
        self._symbols: dict[Hashable, int] = {}
        self._examples: dict[Hashable, list[tuple[Any, int]]] = {}
        self._layouts: dict[type, dict[str, bool] | None] = {}
        self._simple: set[type] = {tuple, list, Group}

    def add(self, top: Any) -> int:
        """Number a value and its parts. A shared one is opened once."""
        seen, numbers, costs = self.seen, self._numbers, self.costs
        stack: list[tuple[Any, int, Any]] = [(top, -1, None)]
        while stack:
            value, symbol, parts = stack.pop()
            if symbol < 0:
                if id(value) in seen:
                    continue
                symbol = self._symbol_of(value, parts := self._split(value))
                if parts:
                    stack.append((value, symbol, parts := grouped(parts)))
                    stack += [(part, -1, None) for part in reversed(parts)]
                    continue
            below = [seen[id(part)][0] for part in parts] if parts else []
            if (term := numbers.get(row := (symbol, *below))) is None:
                term = numbers[row] = len(costs)
                self.rows.append(row)
                self.values.append(value)
                costs.append(self.weights[symbol] + sum(map(costs.__getitem__, below)))
                if parts is None:
                    self.data[symbol] = term
            seen[id(value)] = term, parts or (), value
        return seen[id(top)][0]

    def layout(self, cls: type) -> dict[str, bool] | None:
        """For a record, the fields that are its parts, and whether each may hold children."""
        if cls not in self._layouts:
            shape, declared, found = self.shapes[cls], fields(cls), None
            if shape and declared is not None and not (shape.is_custom or library_base(cls)):
                named = {name for base in cls.__mro__ for name in self._named.get(base, ())}
                found = {name: is_open for name, is_open, eq in declared if eq or name in named}
                if not (has_written(cls, "__eq__") or has_contents(cls)) or is_named_tuple(cls):
                    self._simple.add(cls)
            self._layouts[cls] = found
        return self._layouts[cls]

    def is_simple(self, cls: type) -> bool:
        """Whether its instances are equivalent whenever their parts are."""
        self.layout(cls)
        return cls in self._simple and self.shapes[cls] is not None

    def is_node(self, cls: type) -> bool:
        shape = None if cls is Group else self.shapes[cls]
        return shape is not None and shape.is_node

    def as_data(self, value: Any) -> Any:
        return value if self.shapes[type(value)] is None else Opaque(value)

    def _split(self, value: Any) -> Sequence[Any] | None:
        """None for data."""
        cls: type = type(value)
        if cls is Group:
            return value  # type: ignore[no-any-return]
        if cls is Opaque or (shape := self.shapes[cls]) is None:
            return None
        if (layout := self.layout(cls)) is None:
            return shape.split(value)
        return [
            getattr(value, name, UNSET) if is_open else self.as_data(getattr(value, name, UNSET))
            for name, is_open in layout.items()
        ]

    def join(self, value: Any, parts: Sequence[Any]) -> Any:
        """A copy of a value with other parts."""
        cls: type = type(value)
        if cls is Group:
            return Group(parts)
        shape, parts = self.shapes[cls], ungrouped(parts)
        assert shape is not None
        if (layout := self.layout(cls)) is not None:
            new, names = dict(zip(layout, parts)), [f[0] for f in fields(cls) or () if f[1]]
            parts = [new.get(name, old) for name, old in zip(names, shape.split(value))]
        return shape.join(value, parts)

    def adopt(self, old: Any, new: Any) -> Any:
        """`new`, with what a library has a replacement take over, such as a position."""
        shape = self.shapes[type(old)]
        return shape.adopt(old, new) if shape and shape.adopt else new

    def symbol(self, cls: type, size: int) -> int:
        """That of a simple class."""
        if (cls, size) not in self._symbols:
            self._symbols[cls, size] = self._new(Symbol(cls, size, None))
        return self._symbols[cls, size]

    def _new(self, symbol: Symbol | None) -> int:
        number = len(self.weights)
        self.weights.append(self._weigh(symbol.cls) if symbol and self.is_node(symbol.cls) else 0)
        if symbol and issubclass(symbol.cls, (Group, *self._named)):
            self.matchable[number] = symbol
        return number

    def _symbol_of(self, value: Any, parts: Sequence[Any] | None) -> int:
        cls: type = type(value)
        if parts is not None and cls in self._simple:
            return self.symbol(cls, len(parts))
        if parts is None and (cls in _ATOMS or cls is float):
            key = struct.pack("d", value) if cls is float else value, cls
            if key not in self._symbols:
                self._symbols[key] = self._new(None)
            return self._symbols[key]
        keys = tuple(ordered_keys(value)) if parts and isinstance(value, Mapping) else ()
        bucket = cls, (len(parts), keys) if parts else _digest(bare(value))
        for example, symbol in self._examples.setdefault(bucket, []):
            with suppress(Exception):  # a constructor may refuse the parts of another node
                if same_tree(self.join(example, parts) if parts else example, value):
                    return symbol
        symbol = self._new(None if parts is None else Symbol(cls, len(parts), value))
        self._examples[bucket].append((value, symbol))
        return symbol


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and "_fields" in vars(cls)


def _digest(value: Any) -> Hashable:
    """Something that equivalent values have in common."""
    if fields(type(value)) is None or has_own(value, "__eq__"):
        with suppress(TypeError, ValueError, RecursionError):
            digest = hash(value)
            return digest if value == value else None  # a NaN is hashed by its address
    return fingerprint(value)
