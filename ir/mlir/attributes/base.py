"""Types and attributes exist once per canonical text, so `==` and `hash` are identity."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from threading import RLock
from typing import Any, ClassVar, NoReturn, Self, TypeAlias
from weakref import WeakValueDictionary

from .. import hooks

_lock = RLock()


class Spelled:
    """Something whose `str` is MLIR text."""

    __slots__ = ()

    @property
    def parts(self) -> Iterable[Part]:
        """Its text in pieces, with what it holds left whole, for a printer to put aliases in."""
        return (str(self),)


Part: TypeAlias = str | Spelled


def separated(items: Iterable[Part]) -> list[Part]:
    """The items with commas between them."""
    return [part for item in items for part in (", ", item)][1:]


class Interned(Spelled):
    """An immutable value that is made once, however often it is asked for."""

    _table: ClassVar[WeakValueDictionary[str, Any]]
    _text: str
    _parts: tuple[Part, ...] = ()

    @classmethod
    def _intern(cls, text: str, /, **fields: object) -> Self:
        found: Self | None = cls._table.get(text)
        if found is not None:
            return found
        made = object.__new__(cls)
        made.__dict__.update(fields, _text=text)
        with _lock:
            first: Self = cls._table.setdefault(text, made)
        return first

    @classmethod
    def _compose(cls, /, *parts: Part, **fields: object) -> Self:
        return cls._intern("".join(map(str, parts)), _parts=parts, **fields)

    @property
    def parts(self) -> Iterable[Part]:
        return self._parts or (self._text,)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        text = self._text if len(self._text) <= 200 else f"{self._text[:200]}..."
        return f"<{type(self).__name__} {text}>"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Type(Interned):
    """An MLIR type."""

    _table: ClassVar[WeakValueDictionary[str, Any]] = WeakValueDictionary()

    def __reduce__(self) -> tuple[Callable[[str], Type], tuple[str]]:
        return as_type, (self._text,)


class Attribute(Interned):
    """An MLIR attribute: a constant that an op carries."""

    _table: ClassVar[WeakValueDictionary[str, Any]] = WeakValueDictionary()

    @property
    def short(self) -> Part:
        """How it is spelt in an array, where a number of the default type goes without it."""
        return self

    def __reduce__(self) -> tuple[Callable[[str], Attribute], tuple[str]]:
        return _attribute_from_text, (self._text,)


def as_type(type: Type | str) -> Type:
    """The type itself, or the one that this MLIR text spells."""
    if isinstance(type, Type):
        return type
    if not isinstance(type, str):
        raise TypeError(f"expected a type or its MLIR text, not {type!r}")
    known: Type | None = Type._table.get(type)
    if known is not None:
        return known
    return hooks.parse_type(type)


def _attribute_from_text(text: str) -> Attribute:
    known: Attribute | None = Attribute._table.get(text)
    return hooks.parse_attribute(text) if known is None else known
