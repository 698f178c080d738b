"""Array and dictionary attributes, and the conversion of Python values to attributes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, overload

from ...core.scalars import from_numpy
from .base import Attribute, Part, Type, separated
from .escaping import bare_or_quoted, to_bytes
from .locations import Location
from .scalars import FloatAttr, IntegerAttr, LocationAttr, StringAttr, TypeAttr, UnitAttr
from .types import i1


class ArrayAttr(Attribute, Sequence[Attribute]):
    """A sequence of attributes, `[1, "two"]`. Plain Python values are converted."""

    __match_args__ = ("elements",)
    elements: tuple[Attribute, ...]

    def __new__(cls, elements: Iterable[object] = ()) -> Self:
        items = tuple(map(as_attribute, elements))
        return cls._compose("[", *separated(each.short for each in items), "]", elements=items)

    @overload
    def __getitem__(self, index: int) -> Attribute: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Attribute, ...]: ...
    def __getitem__(self, index: int | slice) -> Attribute | tuple[Attribute, ...]:
        return self.elements[index]

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.elements)

    def __len__(self) -> int:
        return len(self.elements)


class DictionaryAttr(Attribute, Mapping[str, Attribute]):
    """A mapping from names to attributes, `{a = 1 : i64, flag}`, sorted by name."""

    _entries: dict[str, Attribute]

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __new__(cls, mapping: Mapping[str, object] | None = None) -> Self:
        if type(mapping) is not dict and isinstance(mapping, cls):  # an ABC is slow to ask
            return mapping
        if not mapping:
            return cls._intern("{}", _entries={})
        entries: dict[str, Attribute] = {}
        parts: list[Part] = []
        for key in sorted(mapping, key=to_bytes):
            if not isinstance(value := mapping[key], Attribute):
                value = as_attribute(value)
            entries[key] = value
            parts += ", ", bare_or_quoted(key)
            if not isinstance(value, UnitAttr):
                parts += " = ", value
        if "" in entries:
            raise ValueError("an attribute's name cannot be empty")
        return cls._compose("{", *parts[1:], "}", _entries=entries)

    def __getitem__(self, key: str) -> Attribute:
        return self._entries[key]

    def get(self, key: str, default: Any = None) -> Any:
        """The attribute called `key`, or else `default`."""
        return self._entries.get(key, default)

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def as_attribute(value: object) -> Attribute:
    """Convert a Python value to an attribute. An `int` becomes an `i64`, a `float` an `f64`."""
    match value := from_numpy(value):
        case Attribute():
            return value
        case bool():
            return IntegerAttr(value, i1)
        case int():
            return IntegerAttr(value)
        case float():
            return FloatAttr(value)
        case str() | bytes():
            return StringAttr(value)
        case Type():
            return TypeAttr(value)
        case Location():
            return LocationAttr(value)
        case Mapping():
            return DictionaryAttr(value)
        case Sequence():
            return ArrayAttr(value)
    raise TypeError(f"there is no attribute for {value!r}")
