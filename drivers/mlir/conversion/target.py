"""The conversion target: which ops or nodes are legal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import UnionType
from typing import Any, TypeAlias

from ....ir.core.handle import Handle, Key
from ....ir.mlir.store.registry import COMPLETE_DIALECTS, all_op_names, definition
from ....strategies.groups import unknown
from ....strategies.heads import as_heads

Predicate: TypeAlias = Callable[[Any], object]

Entries: TypeAlias = "str | type | UnionType | Mapping[Any, Predicate] | Iterable[Entries]"
"""Names of ops or dialects, `"*"`, or classes. A mapping adds a predicate to each."""

CAST = "builtin.unrealized_conversion_cast"


class ConversionTarget:
    """The most specific entry applies: an op before its dialect, and a class before its bases."""

    def __init__(self, legal: Entries, illegal: Entries, recursive: Entries, full: bool) -> None:
        self.full = full
        self.recursive = dict(_entries(recursive))
        self.predicates = dict(_entries(legal))
        self.has_legal_list = full or bool(self.predicates)
        """Whether the ops that rules create must be listed as legal."""
        for key, predicate in _entries(illegal):
            if key in self.predicates:
                raise ValueError(f"{key!r} is listed as both legal and illegal")
            self.predicates[key] = _negated(predicate)
        if "builtin" not in self.predicates:
            self.predicates.setdefault("builtin.module", _always)
        self._cache: dict[Key, tuple[Predicate | None, Predicate | None]] = {}

    def legality(self, place: Handle) -> bool | None:
        """True if the place is legal, False if it is illegal, and None if it is not listed."""
        predicate = self._predicates_for(place.ir_key)[0]
        return None if predicate is None else bool(predicate(place.ir_subject))

    def is_recursively_legal(self, place: Handle) -> bool:
        """Whether the place is legal together with all that it contains."""
        predicate = self._predicates_for(place.ir_key)[1]
        return predicate is not None and bool(predicate(place.ir_subject))

    def is_in_legal_region(self, place: Handle) -> bool:
        """Whether the place or one of its ancestors is recursively legal."""
        around = place if self.recursive else None
        while around is not None and not self.is_recursively_legal(around):
            around = around.parent
        return around is not None

    def must_convert(self, legality: bool | None) -> bool:
        return legality is False or (legality is None and self.full)

    def _predicates_for(self, key: Key) -> tuple[Predicate | None, Predicate | None]:
        if key not in self._cache:
            keys: tuple[Any, ...] = (
                key.__mro__ if isinstance(key, type) else (key, str(key).partition(".")[0])
            )
            own, recursive = (
                next((table[each] for each in (*keys, "*") if each in table), None)
                for table in (self.predicates, self.recursive)
            )
            self._cache[key] = own, recursive
        return self._cache[key]


def _always(subject: object) -> bool:
    return True


def _negated(predicate: Predicate) -> Predicate:
    return lambda subject: not predicate(subject)


def _entries(entries: Entries, test: Predicate = _always) -> Iterator[tuple[str | type, Predicate]]:
    if isinstance(entries, str | type | UnionType):
        yield from ((checked_name(key), test) for key in as_heads([entries]) or ())
    elif isinstance(entries, Mapping):
        for key, value in entries.items():
            if not callable(value):
                raise TypeError(f"the test for {key!r} must be a function, not {value!r}")
            yield from _entries(key, value)
    elif isinstance(entries, Iterable):
        for each in entries:
            yield from _entries(each, test)
    else:
        raise TypeError(f"expected the name of an op or a dialect, or a class, not {entries!r}")


def checked_name(key: str | type) -> str | type:
    is_op = isinstance(key, str) and "." in key
    if is_op and str(key).partition(".")[0] in COMPLETE_DIALECTS and definition(str(key)) is None:
        raise ValueError(unknown("op", str(key), all_op_names()))
    return key
