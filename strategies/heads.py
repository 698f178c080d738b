"""Heads: the classes of nodes, and the names of ops, at which a strategy may succeed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from types import UnionType
from typing import Any, TypeAlias, get_args

from ..ir.core.handle import Handle

Heads: TypeAlias = frozenset[type | str] | None
"""None stands for every place."""


def as_heads(heads: Iterable[Any] | None) -> Heads:
    """The heads that a user listed. An empty list, as in `@rule()`, stands for every place."""
    if heads is None or (isinstance(heads, frozenset) and {str, type}.issuperset(map(type, heads))):
        return heads
    listed = [heads] if isinstance(heads, str | type | UnionType) else list(heads)
    return frozenset(_keys(listed)) if listed else None


def _keys(heads: Iterable[Any]) -> Iterator[type | str]:
    for head in heads:
        if isinstance(head, UnionType | tuple):
            yield from _keys(get_args(head) or head)  # type: ignore[arg-type]
        elif isinstance(head, type) and hasattr(head, "has_syntax"):
            # An `OpDef` stands for the name of its op, and for those of its subclasses.
            yield from filter(None, [getattr(head, "op_name", None)])
            yield from _keys(type.__subclasses__(head))
        elif isinstance(head, str) or (isinstance(head, type) and not issubclass(head, Handle)):
            yield head
        else:
            raise TypeError(f"the head of a rule is a node's class or an op's name, not {head!r}")
