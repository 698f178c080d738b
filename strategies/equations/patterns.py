"""Patterns: the sides of an equation, as values that compare, hash and pickle."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from attrs import frozen

from ...ir.tree.compare import same_tree
from ..expression import as_source
from .classes import CHILDREN, positional

Pattern: TypeAlias = "Variable | Rest | Literal | Node | Items | Entries | Computed"
Bindings: TypeAlias = dict[str, Any]
"""The value of each variable. That of a `Rest` is a tuple."""


@frozen
class Variable:
    """Any one value. Where it is repeated, an `equivalent` one."""

    name: str


@frozen
class Rest:
    """A sequence variable: any number of the items of an `Items`."""

    name: str


@frozen(eq=False)
class Literal:
    """A value that is `equivalent` to this one. It is data, or a node that is taken as a whole."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and same_tree(self.value, other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))


@frozen
class Node:
    """An instance of `cls` or of a subclass. The fields that are not listed may hold anything.

    A class that has children but no fields has one entry: `CHILDREN`, with an `Items`.
    """

    cls: type
    fields: tuple[tuple[str, Pattern], ...]
    like: Literal | None = None
    """With `CHILDREN`: an instance that has the data which goes with them."""


@frozen
class Items:
    """A tuple, a list or a `pvector`. It matches any of them, and `kind` builds one."""

    kind: Callable[[Any], Any]
    items: tuple[Pattern, ...]


@frozen
class Entries:
    """A mapping with just these keys, in any order."""

    kind: Callable[[Any], Any]
    keys: tuple[Literal, ...]
    values: tuple[Pattern, ...]


@frozen
class Computed:
    """What `function` returns for the values of `arguments`. It can be built, but not matched."""

    function: Callable[..., Any]
    arguments: tuple[Pattern, ...]


@frozen
class Equal:
    """Only in a `match` statement: a value that is `==` to this one."""

    value: Any


@frozen
class AnyOf:
    """Only in a `match` statement: what any of these matches."""

    options: tuple[Any, ...]


def subpatterns(pattern: Pattern) -> tuple[Pattern, ...]:
    match pattern:
        case Node(_, fields):
            return tuple(part for _, part in fields)
        case Items(_, parts) | Entries(_, _, parts) | Computed(_, parts):
            return parts
    return ()


def walk(pattern: Pattern) -> Iterator[Pattern]:
    yield pattern
    for part in subpatterns(pattern):
        yield from walk(part)


def height(pattern: Pattern) -> int:
    return max((1 + height(part) for part in subpatterns(pattern)), default=0)


def variables(pattern: Pattern) -> list[str]:
    """The name at each occurrence of a variable, from left to right."""
    return [part.name for part in walk(pattern) if isinstance(part, Variable | Rest)]


def show(pattern: Pattern) -> str:
    """The pattern as it is written."""
    texts = [show(part) for part in subpatterns(pattern)]
    match pattern:
        case Variable(name):
            return name
        case Rest(name):
            return f"*{name}"
        case Literal(value):
            return as_source(value)
        case Items(kind):
            inside = ", ".join(texts)
            return f"({inside}{',' * (len(texts) == 1)})" if kind is tuple else f"[{inside}]"
        case Entries(_, keys):
            return "{" + ", ".join(f"{show(key)}: {text}" for key, text in zip(keys, texts)) + "}"
        case Computed(function):
            return f"computed({', '.join([as_source(function), *texts])})"
    if not isinstance(pattern, Node):  # it has been prepared for matching
        return show(pattern.written)
    names = [name for name, _ in pattern.fields]
    arguments: list[str] = []
    for at, (name, part) in enumerate(pattern.fields):
        if name == CHILDREN:
            arguments += map(show, subpatterns(part))
        elif names[: at + 1] == positional(pattern.cls)[: at + 1]:
            arguments.append(texts[at])
        else:
            arguments.append(f"{name}={texts[at]}")
    return f"{pattern.cls.__name__}({', '.join(arguments)})"
