"""Detecting that a search has already reached a program."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from typing import Any

from ...ir import Cursor, Handle, Op, equivalent
from ...ir.mlir.store.traverse import members
from ...ir.tree.shapes import SHAPES, fields
from .transport import labels


class Deduplicator:
    """The distinct programs of one stage, each with the number of the first candidate to reach it.

    Later stages start at a result's place and may read its labels, so before the last stage those
    must match too.
    """

    def __init__(self, *, is_keyed: bool, is_last: bool) -> None:
        self.is_keyed, self.is_last = is_keyed, is_last
        self.buckets: dict[Hashable, list[tuple[Any, int]]] = {}

    def first(self, here: Handle, key: Hashable, number: int) -> int:
        """The number of the first candidate with the same result: `number` if there is none."""
        root = here.root if isinstance(here, Op | Cursor) else _top(here)
        digest = key if self.is_keyed else fingerprint(root)
        bucket = self.buckets.setdefault((digest, self.is_last or _positions(here)), [])
        for other, earlier in bucket:
            if self.is_keyed or equivalent(root, other):
                return earlier
        bucket.append((root, number))
        return number


def _top(place: Handle) -> Handle:
    while parent := place.parent:
        place = parent
    return place


def fingerprint(root: Any) -> int:
    """A hash that equivalent programs share. It never calls a user's `__hash__`."""
    if isinstance(root, Op):
        return hash(tuple(op.ir_node.head for op in root.walk()))
    if isinstance(root, Handle):
        return hash(tuple(place.ir_key for place in root.walk()))
    known: dict[int, tuple[int, Any]] = {}  # keeps each value alive, so that its id is not reused
    stack: list[tuple[Any, Sequence[Any] | None]] = [(root, None)]
    while stack:
        value, parts = stack.pop()
        if parts is not None:
            digests = [known[id(part)][0] for part in parts]
            if isinstance(value, Mapping):
                digests.sort()
            known[id(value)] = hash((known[id(value)][0], *digests)), value
        elif id(value) not in known:
            plain = value.hex() if type(value) is float else value
            is_plain = type(plain) in (int, bool, str, bytes)
            known[id(value)] = hash((id(type(value)), plain if is_plain else 0)), value
            if parts := _parts(value):
                stack += [(value, parts), *((part, None) for part in parts)]
    return known[id(root)][0]


def _parts(value: Any) -> Sequence[Any]:
    shape = SHAPES[type(value)]
    if shape is not None and (shape.is_custom or not shape.is_node):
        return shape.split(value)
    found = None if isinstance(value, Enum) else fields(type(value))
    return [getattr(value, name, None) for name, _, is_compared in found or () if is_compared]


def _positions(here: Handle) -> Hashable:
    """The positions of the handle and its labels, comparable between equivalent programs."""
    named = {name: place for name, place in labels(here).items() if not isinstance(place, str)}
    places: list[Any] = [here, *named.values()]
    if not isinstance(here, Op):
        return tuple(named), tuple(place.ir_position for place in places)
    ranks = _ranks(here.root)  # a vacant place has no rank, and equals no other place
    return tuple(named), tuple((type(each), ranks.get(each.ir_slot, object())) for each in places)


def _ranks(root: Op) -> dict[int, int]:
    """Number the slots of ops and values in program order, which is independent of edit order."""
    node = root.ir_version.node
    slots: list[int] = []
    for op in root.walk():
        slots += range(op.ir_slot, op.ir_slot + max(1, len(op.ir_node.head.types)))
        for region in op.ir_node.regions:
            for block in members(node, region):
                slots += node(block).arguments
    return {slot: rank for rank, slot in enumerate(slots)}
