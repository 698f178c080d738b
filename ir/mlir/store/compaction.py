"""Shrinking a long history, which otherwise takes several times the memory of its program.

It is done in place, since nothing that can be read through a version changes.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import Any

from ...core.history import Step
from .nodes import Tombstone
from .table import Table, lookup

_KINDS = "insert", "modify", "replace", "erase", "erase_block"
_CODES = {kind: code for code, kind in enumerate(_KINDS)}


class _Packed(bytes):
    """The `where` of an old step, which is rarely read again. It unpacks as that pair does."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        count, *numbers = array("I", bytes(memoryview(self)))
        yield tuple((_KINDS[number & 7], number >> 3) for number in numbers[:count])
        yield tuple(numbers[count:])

    def __getitem__(self, index: Any) -> Any:
        return tuple(iter(self))[index]


def compact(step: Step | None, table: Table) -> None:
    """Pack the steps up to `step`, and shrink the tombstones that they left in its table."""
    while step is not None and type(where := step.where) is tuple:
        events, written = where
        numbers = array("I", [len(events)])
        for kind, slot in events:
            numbers.append(slot << 3 | _CODES[kind])
            if kind == "erase" and type(node := lookup(table, slot)) is Tombstone:
                node.shrink()
        numbers.extend(written)
        step.where, step = _Packed(numbers), step.previous
