"""Copying an instance without its constructor, which would convert, validate and reset again."""

from __future__ import annotations

import ast
from collections import OrderedDict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any

CACHED_HASH = "_attrs_cached_hash"


def members(cls: type) -> dict[str, Any]:
    return {name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()}


@lru_cache(maxsize=1024)
def slots(cls: type) -> dict[str, Any]:
    return {k: member for k, member in members(cls).items() if type(member) is MemberDescriptorType}


@lru_cache(maxsize=1024)
def caches(cls: type) -> frozenset[str]:
    """The attributes that are computed from the others on demand."""
    names = {name for name, member in members(cls).items() if isinstance(member, cached_property)}
    for base in cls.__mro__:
        # attrs turns the cached properties of a slotted class into slots that are not fields.
        if (declared := vars(base).get("__attrs_attrs__")) is not None:
            names |= set(vars(base).get("__slots__", ())) - {field.name for field in declared}
    return frozenset(names | {CACHED_HASH})


def attributes(value: Any) -> Iterator[tuple[str, Any]]:
    """What an instance holds in its slots and its `__dict__`, apart from caches."""
    cls: type = type(value)
    for name, slot in slots(cls).items():
        if name not in caches(cls):
            with suppress(AttributeError):
                yield name, slot.__get__(value)
    if cls.__dictoffset__:
        yield from ((name, part) for name, part in vars(value).items() if name not in caches(cls))


def copy_attributes(old: Any, made: Any) -> Any:
    """Give `made` the attributes of `old`, and return it."""
    cls: type = type(old)
    for name, part in attributes(old):
        if name in slots(cls):
            slots(cls)[name].__set__(made, part)
        else:
            vars(made)[name] = part
    return made


@lru_cache(maxsize=1024)
def builtin_base(cls: type) -> Any:
    """The class, written in C, that lays out the instances of `cls`: `object`, `dict`, `str`..."""
    if issubclass(cls, OrderedDict):
        return OrderedDict
    return next(b for b in cls.__mro__ if type(vars(b).get("__new__")) is BuiltinFunctionType)


def has_contents(cls: type) -> bool:
    """Whether an instance is also a built-in value, such as a string or a list."""
    return builtin_base(cls) is not object and not issubclass(cls, ast.AST)


def contents(value: Any) -> Any:
    """The built-in value that an instance also is, as the arguments that would make it."""
    cls: type = type(value)
    base = builtin_base(cls)
    if issubclass(base, dict):
        return (base(base.items(value)),)
    if base in (list, set, frozenset):
        return (base(base.__iter__(value)),)
    if base is deque:
        return list(deque.__iter__(value)), value.maxlen
    return (
        base.__getnewargs__(value) if hasattr(base, "__getnewargs__") else base.__reduce__(value)[1]
    )


def with_contents(cls: type, *arguments: Any) -> Any:
    """An instance with these `contents` and no attributes. None of the user's code runs."""
    base = builtin_base(cls)
    made = base.__new__(cls, *arguments)
    if issubclass(base, dict):
        for key, part in arguments[0].items():
            base.__setitem__(made, key, part)
    elif base in (list, set, deque, bytearray):
        base.__init__(made, *arguments)
    return made
