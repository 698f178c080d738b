"""Types and attributes are interned by their canonical text, so `==` and `hash` use identity."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from threading import RLock
from typing import Any, ClassVar, NoReturn, Self, TypeAlias, TypeVar, cast
from weakref import WeakValueDictionary

from .. import hooks

T = TypeVar("T", bound="Interned")

_lock = RLock()

F = TypeVar("F", bound=Callable[..., Any])


class Printable:
    """An object whose `str` is MLIR text."""

    __slots__ = ()
    _key: str | None = None
    """What identifies it in place of its text, if it holds large data: see `blobs`."""
    _length = 0
    """The length of that text, if all of the data is written in hex."""

    @property
    def parts(self) -> Iterable[Part]:
        """The text as strings and nested objects, which the printer can replace by aliases."""
        return (str(self),)


Part: TypeAlias = str | Printable


def text_length(part: object) -> int:
    """`len(str(part))`, without writing out large data."""
    return getattr(part, "_length", 0) or len(str(part))


_caches: list[Any] = []


def attribute_cache(function: F) -> F:
    """`lru_cache` for a function whose arguments may hold large constants: see `clear_caches`."""
    _caches.append(cached := lru_cache(4096)(function))
    return cast(F, cached)


def clear_caches() -> None:
    """Called for each large constant, since the caches would keep thousands of them alive."""
    for cache in _caches:
        cache.cache_clear()


def separated(items: Iterable[Part]) -> list[Part]:
    """The items with commas between them."""
    return [part for item in items for part in (", ", item)][1:]


class Interned(Printable):
    """An immutable value with one instance for each canonical text."""

    _table: ClassVar[WeakValueDictionary[str, Any]]
    _parts: tuple[Part, ...] = ()

    @classmethod
    def _intern(cls, text: str, /, **fields: object) -> Self:
        found: Self | None = cls._table.get(text)
        if found is not None:
            return found
        created = object.__new__(cls)
        created.__dict__.update(fields)
        if "_key" not in fields:
            created.__dict__["_text"] = text
        with _lock:
            first: Self = cls._table.setdefault(text, created)
        return first

    @classmethod
    def _compose(cls, /, *parts: Part, **fields: object) -> Self:
        key = "".join([part if isinstance(part, str) else part._key or str(part) for part in parts])
        if "\0" in key:  # It has a digest, so the text is built only if it is asked for.
            fields.update(_key=key, _length=sum(map(text_length, parts)))
        return cls._intern(key, _parts=parts, **fields)

    def _leaves(self) -> Iterator[Part]:
        """The parts, at any depth, of an object that holds large data."""
        pending = [*reversed(self._parts)]
        while pending:
            if isinstance(part := pending.pop(), Interned) and part._key:
                pending += reversed(part._parts)
            else:
                yield part

    @cached_property
    def _text(self) -> str:
        pieces = ([leaf] if isinstance(leaf, str) else leaf.parts for leaf in self._leaves())
        return "".join(map(str, chain.from_iterable(pieces)))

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
    """The base class of MLIR types. Equal types are the same object."""

    _table: ClassVar[WeakValueDictionary[str, Any]] = WeakValueDictionary()

    def __reduce__(self) -> tuple[Callable[[str], Type], tuple[str]]:
        return as_type, (self._text,)


class Attribute(Interned):
    """The base class of MLIR attributes, an op's constant data. Equal ones are the same object."""

    _table: ClassVar[WeakValueDictionary[str, Any]] = WeakValueDictionary()

    @property
    def short(self) -> Part:
        """Its form inside an array, where an `i64` or `f64` number is printed without its type."""
        return self

    def __reduce__(self) -> tuple[Callable[[str], Attribute], tuple[str]]:
        sections = dict.fromkeys(
            getattr(part, "_section", "") for part in self._leaves() if self._key
        )
        return _unpickle_attribute, (self._text + "".join(sections),)


def as_type(type: Type | str) -> Type:
    """Return a type unchanged, or parse one from MLIR text."""
    if isinstance(type, Type):
        return type
    if not isinstance(type, str):
        raise TypeError(f"expected a type or its MLIR text, not {type!r}")
    known: Type | None = Type._table.get(type)
    return hooks.parse_type(type) if known is None else known


def _unpickle_attribute(text: str) -> Attribute:
    known: Attribute | None = Attribute._table.get(text)
    return hooks.parse_attribute(text) if known is None else known


def compose(cls: type[T], parts: Iterable[Part], fields: dict[str, object]) -> T:
    """The interned type or attribute whose text is `parts`, for a class of another package."""
    return cls._compose(*parts, **fields)


def reintern(sigil: str, name: str, reparse: Callable[[str], Any]) -> None:
    """Update the types `!name` or attributes `#name` that were created before their declaration.

    One whose text stays the same is changed in place, so everything that contains it stays valid.
    One that is now invalid or prints differently is evicted, with all that contains it.
    """
    own, (dialect, _, word) = (Type if sigil == "!" else Attribute)._table, name.partition(".")
    named = re.compile(rf"{re.escape(sigil + dialect)}(?:\.|<\s*){re.escape(word)}(?![\w$.])")
    with _lock:
        for text in sorted(filter(named.match, list(own)), key=len):  # inner ones first
            if (old := own.pop(text, None)) is None:
                continue
            if (new := reparse(text)) is not None and str(new) == text:
                object.__setattr__(old, "__class__", type(new))
                object.__setattr__(old, "__dict__", dict(vars(new)))
                own[text] = old
                continue
            mention = re.compile(rf"{re.escape(text)}(?![\w$.<])")
            for table in Type._table, Attribute._table:
                for key in filter(mention.search, list(table)):
                    table.pop(key, None)
