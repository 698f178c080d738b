"""Recognising a program that a search has already reached."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from typing import Any

from ...ir import Handle, Op, equivalent
from ...ir.mlir.store.traverse import members
from ...ir.tree.shapes import SHAPES, fields
from .transport import address, labels


class Seen:
    """The distinct programs of one stage, each with the number of the first candidate to reach it.

    Later stages start from a handle's place and may read its labels, so until the last stage
    those must agree too.
    """

    def __init__(self, *, is_keyed: bool, is_last: bool) -> None:
        self.is_keyed, self.is_last = is_keyed, is_last
        self.buckets: dict[Hashable, list[tuple[Any, int]]] = {}

    def first(self, here: Handle, key: Hashable, number: int) -> int:
        """The number of the first candidate like this one, which may be its own."""
        root = here.root
        mark = key if self.is_keyed else fingerprint(root)
        bucket = self.buckets.setdefault((mark, self.is_last or _bearings(here)), [])
        for other, earlier in bucket:
            if self.is_keyed or equivalent(root, other):
                return earlier
        bucket.append((root, number))
        return number


def fingerprint(root: Any) -> int:
    """A number that equivalent programs share. It never hashes an object of the user's."""
    if isinstance(root, Op):
        return hash(tuple(op.ir_node.head for op in root.walk()))
    known: dict[int, tuple[int, Any]] = {}  # holds each value, so that its id stays its own
    stack: list[tuple[Any, Sequence[Any] | None]] = [(root, None)]
    while stack:
        value, parts = stack.pop()
        if parts is not None:
            marks = [known[id(part)][0] for part in parts]
            if isinstance(value, Mapping):
                marks.sort()
            known[id(value)] = hash((known[id(value)][0], *marks)), value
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


def _bearings(here: Handle) -> Hashable:
    """The place and the labels, in terms that hold for any equivalent program."""
    named = {name: place for name, place in labels(here).items() if not isinstance(place, str)}
    addresses = [address(place) for place in (here, *named.values())]
    if isinstance(here, Op):
        ranks = _ranks(here.root)
        # A vacant place has no rank, and is taken to be like no other.
        addresses = [(kind, ranks.get(slot, object())) for kind, slot in addresses]
    return tuple(named), tuple(addresses)


def _ranks(root: Op) -> dict[int, int]:
    """The slots of ops and values, numbered by structure and not by the order of their making."""
    node = root.ir_version.node
    slots: list[int] = []
    for op in root.walk():
        slots += range(op.ir_slot, op.ir_slot + max(1, len(op.ir_node.head.types)))
        for region in op.ir_node.regions:
            for block in members(node, region):
                slots += node(block).arguments
    return {slot: rank for rank, slot in enumerate(slots)}
