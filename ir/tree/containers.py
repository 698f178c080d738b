"""The shapes of sequences and mappings, and of their subclasses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from inspect import isfunction
from types import MappingProxyType
from typing import Any

from pyrsistent import CheckedPVector, PMap, PVector, pvector

from .instances import caches, copy_attributes, with_contents
from .shape import Shape, subscript


def container_shape(cls: type, is_node: bool) -> Shape | None:
    for kind, join in (tuple, join_tuple), (list, _join_list), (PVector, _join_vector):
        if issubclass(cls, kind):
            return Shape(tuple, join, subscript, is_node, is_sequence=True)
    if issubclass(cls, dict | PMap | MappingProxyType):
        return Shape(_split_mapping, _join_mapping, _key_label, is_node)
    return None


def ordered_keys(mapping: Mapping[Any, Any]) -> list[Any]:
    # A pmap's own order changes with the hash seed.
    return sorted(mapping, key=repr) if isinstance(mapping, PMap) else list(mapping)


def join_tuple(old: Any, parts: list[Any]) -> Any:
    made = tuple.__new__(type(old), parts)
    return copy_attributes(old, made) if hasattr(old, "__dict__") else made


def _join_list(old: Any, parts: list[Any]) -> Any:
    if type(old) is list:
        return parts.copy()
    if (made := _writable_copy(old, slice(None), list(old))) is None:
        return copy_attributes(old, with_contents(type(old), parts))
    made[:] = parts
    return made


def _join_vector(old: Any, parts: list[Any]) -> Any:
    return type(old).create(parts) if isinstance(old, CheckedPVector) else pvector(parts)


def _key_label(mapping: Mapping[Any, Any], index: int) -> str:
    return f"[{ordered_keys(mapping)[index]!r}]"


def _split_mapping(mapping: Mapping[Any, Any]) -> Sequence[Any]:
    return [mapping[key] for key in ordered_keys(mapping)]


def _join_mapping(old: Any, parts: list[Any]) -> Any:
    items = dict(zip(keys := ordered_keys(old), parts))
    if type(old) is dict:
        return items
    if isinstance(old, MappingProxyType):
        return MappingProxyType(items)
    changed = {key: part for key, part in items.items() if part is not old[key]}
    if isinstance(old, PMap):
        return old.update(changed)
    if (made := _writable_copy(old, keys[0], old[keys[0]])) is None:
        return copy_attributes(old, with_contents(type(old), items))
    for key, part in changed.items():
        made[key] = part
    return made


def _writable_copy(old: Any, key: Any, same: Any) -> Any:
    """A copy by the class's own protocol, so that its checks apply. None if it is read-only."""
    try:
        if (made := copy(old)) is old:
            return None
        made[key] = same
    except Exception:  # each read-only class refuses in its own way
        return None
    cls: type = type(old)
    for name in caches(cls):
        getattr(made, "__dict__", {}).pop(name, None)
    # The copies that `defaultdict` and `Counter` make leave out a subclass's attributes.
    return made if isfunction(getattr(cls, "__copy__", None)) else copy_attributes(old, made)
