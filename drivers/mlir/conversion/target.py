"""What a conversion aims at: which ops, or nodes, are legal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import UnionType
from typing import Any, TypeAlias

from ....ir.core.handle import Handle, Key
from ....ir.mlir.store.registry import COMPLETE_DIALECTS, all_op_names, definition
from ....strategies.groups import unknown
from ....strategies.rules import as_heads

Test: TypeAlias = Callable[[Any], object]

Entries: TypeAlias = "str | type | UnionType | Mapping[Any, Test] | Iterable[Entries]"
"""Names of ops or dialects, `"*"`, or classes. In a mapping, each counts where its test holds."""

CAST = "builtin.unrealized_conversion_cast"


class Target:
    """The most specific entry decides: an op's before its dialect's, a class's before a base's."""

    def __init__(self, legal: Entries, illegal: Entries, recursive: Entries, full: bool) -> None:
        self.full = full
        self.recursive = dict(_entries(recursive))
        self.tests = dict(_entries(legal))
        self.is_closed = full or bool(self.tests)
        """What rules make must be listed as legal."""
        for key, test in _entries(illegal):
            if key in self.tests:
                raise ValueError(f"{key!r} is listed as both legal and illegal")
            self.tests[key] = _negated(test)
        if "builtin" not in self.tests:
            self.tests.setdefault("builtin.module", _always)
        self._found: dict[Key, tuple[Test | None, Test | None]] = {}

    def verdict(self, place: Handle) -> bool | None:
        """True if it is legal, False if it is illegal, and None if it is not listed."""
        test = self._tests_for(place.ir_key)[0]
        return None if test is None else bool(test(place.ir_subject))

    def exempts(self, place: Handle) -> bool:
        """Is it legal along with all that it contains?"""
        test = self._tests_for(place.ir_key)[1]
        return test is not None and bool(test(place.ir_subject))

    def exempts_within(self, place: Handle) -> bool:
        """Is it, or anything around it, legal along with all that it contains?"""
        around = place if self.recursive else None
        while around is not None and not self.exempts(around):
            around = around.parent
        return around is not None

    def must_go(self, verdict: bool | None) -> bool:
        return verdict is False or (verdict is None and self.full)

    def _tests_for(self, key: Key) -> tuple[Test | None, Test | None]:
        if key not in self._found:
            keys: tuple[Any, ...] = (
                key.__mro__ if isinstance(key, type) else (key, str(key).partition(".")[0])
            )
            own, recursive = (
                next((table[each] for each in (*keys, "*") if each in table), None)
                for table in (self.tests, self.recursive)
            )
            self._found[key] = own, recursive
        return self._found[key]


def _always(subject: object) -> bool:
    return True


def _negated(test: Test) -> Test:
    return lambda subject: not test(subject)


def _entries(entries: Entries, test: Test = _always) -> Iterator[tuple[str | type, Test]]:
    if isinstance(entries, str | type | UnionType):
        yield from ((_checked(key), test) for key in as_heads([entries]) or ())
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


def _checked(key: str | type) -> str | type:
    is_op = isinstance(key, str) and "." in key
    if is_op and str(key).partition(".")[0] in COMPLETE_DIALECTS and definition(str(key)) is None:
        raise ValueError(unknown("op", str(key), all_op_names()))
    return key
