"""Structural equality of trees, without recursion and without confusing 1, 1.0 and True."""

import struct
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any, TypeAlias

from .instances import attributes, contents, has_contents
from .shape import Shape
from .shapes import ALL_SHAPES, fields, has_own, ordered_keys

_Pairs: TypeAlias = "list[tuple[Any, Any]] | None"
"""The parts that are still to be compared, or None if a difference has been found."""


def same_tree(left: Any, right: Any, is_exact: bool = False) -> bool:
    """With `is_exact`, what `==` ignores counts too, so that no rule could tell the two apart."""
    seen: dict[tuple[int, int], Any] = {}  # shared subtrees are compared once
    stack = [(left, right)]
    while stack:
        a, b = pair = stack.pop()
        if a is b or (id(a), id(b)) in seen:
            continue
        pairs = _pairs(a, b, is_exact) if type(a) is type(b) else None
        if pairs is None:
            return False
        seen[id(a), id(b)] = pair
        stack += pairs
    # Last, because this rebuilds nodes with each other's children, which must then be alike.
    return all(_same_beside_children(a, b) for a, b in reversed(seen.values()))


def _pairs(a: Any, b: Any, is_exact: bool) -> _Pairs:
    shape = ALL_SHAPES[type(a)]
    if shape is not None and shape.state is not None:
        return _zipped(shape.state(a, is_exact), shape.state(b, is_exact))
    if shape is not None and shape.is_custom:
        if (pairs := _zipped(shape.split(a), shape.split(b))) is not None and is_exact:
            with suppress(TypeError):  # a class may refuse to be pickled
                pairs.append((a.__getstate__(), b.__getstate__()))
        return pairs
    pairs = _plain_pairs(a, b, shape, is_exact)
    if pairs is not None and is_exact and any(states := (_attributes(a), _attributes(b))):
        pairs.append(states)
    return pairs


def _plain_pairs(a: Any, b: Any, shape: Shape | None, is_exact: bool) -> _Pairs:
    if shape is not None and not shape.is_node:
        if not isinstance(a, Mapping):
            return _zipped(shape.split(a), shape.split(b))
        kind = ordered_keys if is_exact or isinstance(a, OrderedDict) else set
        keys, others = kind(a), kind(b)
        return [(keys, others), *((a[key], b[key]) for key in a)] if keys == others else None
    found = None if isinstance(a, Enum) else fields(type(a))
    if found is not None:
        pairs = [(getattr(a, name, None), getattr(b, name, None)) for name, _, eq in found if eq]
        return [*pairs, (contents(a), contents(b))] if has_contents(type(a)) else pairs
    if isinstance(a, set | frozenset):  # `{1} == {True}`, so compare the members in pairs
        members = {member: member for member in b}
        return [(member, members[member]) for member in a] if a == b else None
    return [] if _same_data(a, b) else None


def _zipped(mine: Sequence[Any], theirs: Sequence[Any]) -> _Pairs:
    return list(zip(mine, theirs)) if len(mine) == len(theirs) else None


def _attributes(value: Any, but: Iterable[str] = ()) -> dict[str, Any]:
    return {name: part for name, part in attributes(value) if name not in but}


def _same_beside_children(a: Any, b: Any) -> bool:
    """Whether two nodes with equivalent parts agree in the state that only their `==` knows of."""
    shape = ALL_SHAPES[type(a)]
    if shape is None or shape.state is not None:
        return True
    if not shape.is_custom:
        if not has_written(type(a), "__eq__"):
            return True
        compared = [name for name, _, is_compared in fields(type(a)) or () if is_compared]
        mine, theirs = _attributes(a, compared), _attributes(b, compared)
        is_same = mine.keys() == theirs.keys() and all(mine[k] is theirs[k] for k in mine)
        return is_same or _same_data(a, b)
    if not (parts := list(shape.split(b))):
        return _same_object(a, b)
    # With the very same children, `==` has no need to go down.
    rebuilt = shape.join(b, parts)
    if not _same_object(shape.join(a, parts), rebuilt):
        return False
    if not has_own(a, "__eq__"):
        return True
    loses_nothing = rebuilt == b and shape.join(a, list(shape.split(a))) == a
    return bool(loses_nothing or a == b)


def has_written(cls: type, method: str) -> bool:
    """Whether the method is a Python function that neither attrs nor dataclasses generated."""
    if (code := getattr(getattr(cls, method, None), "__code__", None)) is None:
        return False
    return not code.co_filename.startswith("<attrs") and "__create_fn__" not in code.co_qualname


def _same_object(a: Any, b: Any) -> bool:
    if has_own(a, "__eq__"):
        return _same_data(a, b)
    return same_tree(a.__getstate__(), b.__getstate__())


def _same_data(a: Any, b: Any) -> bool:
    if isinstance(a, float | complex):
        return struct.pack("dd", a.real, a.imag) == struct.pack("dd", b.real, b.imag)
    if hasattr(a, "tobytes") and hasattr(a, "dtype"):  # `==` on an array is an array
        return bool((a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes()))
    return bool(a == b)
