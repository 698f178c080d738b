"""Structural equality of trees, without recursion and without confusing 1, 1.0 and True."""

import struct
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

from .shapes import SHAPES, fields, has_own


def same_tree(left: Any, right: Any) -> bool:
    seen: dict[tuple[int, int], Any] = {}  # shared subtrees are compared once
    stack = [(left, right)]
    while stack:
        a, b = pair = stack.pop()
        if a is b or (id(a), id(b)) in seen:
            continue
        pairs = _pairs(a, b) if type(a) is type(b) else None
        if pairs is None:
            return False
        seen[id(a), id(b)] = pair
        stack += pairs
    return True


def _pairs(a: Any, b: Any) -> Iterable[tuple[Any, Any]] | None:
    """The pairs of parts still to compare for two objects of one class, or None if they differ."""
    shape = SHAPES[type(a)]
    if shape is not None and (shape.is_custom or not shape.is_node):
        if isinstance(a, Mapping) and not shape.is_custom:
            keys, others = set(a), set(b)
            return [(keys, others), *((a[key], b[key]) for key in a)] if keys == others else None
        mine, theirs = shape.split(a), shape.split(b)
        if len(mine) != len(theirs) or (shape.is_custom and not _same_own_data(a, b, list(theirs))):
            return None
        return zip(mine, theirs)
    if isinstance(a, set | frozenset):  # `{1} == {True}`, so compare the members in pairs
        members = {member: member for member in b}
        return [(member, members[member]) for member in a] if a == b else None
    found = None if isinstance(a, Enum) else fields(type(a))
    if found is not None:
        return [(getattr(a, name, None), getattr(b, name, None)) for name, _, eq in found if eq]
    return () if _same_data(a, b) else None


def _same_own_data(a: Any, b: Any, parts: list[Any]) -> bool:
    """Whether two registered nodes are equal once both are rebuilt with the same children."""
    shape = SHAPES[type(a)]
    assert shape is not None
    if parts:
        a, b = shape.join(a, parts), shape.join(b, parts)
    if not has_own(a, "__eq__"):
        return same_tree(a.__getstate__(), b.__getstate__())
    return _same_data(a, b)


def _same_data(a: Any, b: Any) -> bool:
    if isinstance(a, float | complex):
        return struct.pack("dd", a.real, a.imag) == struct.pack("dd", b.real, b.imag)
    if hasattr(a, "tobytes") and hasattr(a, "dtype"):  # `==` on an array is an array
        return bool((a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes()))
    return bool(a == b)
