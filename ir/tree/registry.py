"""The classes that were declared to be nodes or data. It imports nothing else of trees."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from .shape import Shape
    from .shapes import Shapes

T = TypeVar("T")

registered: dict[type, Shape | None] = {}
tables: dict[tuple[frozenset[type], bool], Shapes] = {}
"""The shapes that were derived from `registered`."""


def register_data(cls: type[T]) -> type[T]:
    """Make instances of `cls` and its subclasses data, which no traversal enters.

    It returns `cls`, so it can be used as a decorator.
    """
    register(cls, None)
    return cls


def register(cls: type, shape: Shape | None) -> None:
    if not isinstance(cls, type):
        raise TypeError(f"expected a class, not {cls!r}")
    registered[cls] = shape
    for table in tables.values():
        table.clear()
        table.data.clear()


def is_registered(cls: type) -> bool:
    return any(base in registered for base in cls.__mro__)
