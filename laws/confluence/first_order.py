"""First-order terms, and their unification. They are as small as rules, so this code recurses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

Term: TypeAlias = "str | Application"
"""A string is a variable."""
Substitution: TypeAlias = dict[str, Term]
Path: TypeAlias = tuple[int, ...]


class Head(NamedTuple):
    """A function symbol."""

    kind: type
    """The class of the pattern that it came from."""
    label: Any
    names: tuple[str, ...] = ()
    data: tuple[type | None, ...] = ()
    """For each argument, None if rules can rewrite it, or else the class of the data it holds."""


class Application(NamedTuple):
    head: Head
    arguments: tuple[Term, ...] = ()


def subterms(
    term: Term, path: Path = (), data: type | None = None
) -> Iterator[tuple[Path, Term, type | None]]:
    """Each subterm, parents first, with its path and with its class if it is in data."""
    yield path, term, data
    if not isinstance(term, str):
        for at, (argument, sort) in enumerate(zip(term.arguments, term.head.data)):
            yield from subterms(argument, (*path, at), sort or (data and object))


def variables_of(term: Term) -> list[str]:
    return [part for _, part, _ in subterms(term) if isinstance(part, str)]


def size(term: Term) -> int:
    return 1 if isinstance(term, str) else 1 + sum(map(size, term.arguments))


def replaced(term: Any, path: Path, new: Term) -> Term:
    if not path:
        return new
    arguments = list(term.arguments)
    arguments[path[0]] = replaced(arguments[path[0]], path[1:], new)
    return Application(term.head, tuple(arguments))


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    if isinstance(term, str):
        return values.get(term, term)
    return Application(term.head, tuple([substituted(each, values) for each in term.arguments]))


def matched(pattern: Term, term: Term) -> Substitution | None:
    """What makes `pattern` equal to `term`, whose own variables are constants."""
    found: Substitution = {}
    pairs = [(pattern, term)]
    for a, b in pairs:
        if isinstance(a, str):
            if found.setdefault(a, b) != b:
                return None
        elif isinstance(b, str) or a.head != b.head:
            return None
        else:
            pairs += zip(a.arguments, b.arguments)
    return found


def unified(one: Term, other: Term) -> Substitution | None:
    """The most general unifier. Where it can choose, it keeps the variables of `one`."""
    found: Substitution = {}
    pairs = [(one, other)]
    for pair in pairs:
        a, b = (substituted(each, found) for each in pair)
        if a == b:
            continue
        if not isinstance(b, str):
            a, b = b, a
        if isinstance(b, str):
            if b in variables_of(a):
                return None
            found = {name: substituted(term, {b: a}) for name, term in found.items()} | {b: a}
        elif not isinstance(a, str):
            if a.head != b.head:
                return None
            pairs += zip(b.arguments, a.arguments)
    return found
