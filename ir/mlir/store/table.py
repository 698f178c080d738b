"""A persistent array from slot numbers to nodes: a list of two-level tries of 64-item pages.

A write copies only the pages on its path, and no page changes once a table holds it. It also
copies the list at the top, which has one item for 4,096 slots: at a million, that is a few percent
of an edit, and less than a further level would add to the reads.

A `pvector` would do the same job, but its C build shows the garbage collector every element of
every version, which makes keeping versions quadratic, and its pure-Python build is slow to read.
"""

from collections.abc import Mapping
from itertools import compress, count
from operator import is_not
from typing import Any, TypeAlias

Table: TypeAlias = list[Any]

_LEAF: list[Any] = [None] * 64
_BRANCH = [_LEAF] * 64


def from_items(items: list[Any]) -> Table:
    """The table with `items[i]` in slot `i`."""
    for blank in (None, _LEAF):
        items = [items[start : start + 64] for start in range(0, len(items), 64)]
        items[-1] += [blank] * (64 - len(items[-1]))
    return items


def lookup(table: Table, slot: int) -> Any:
    """What is in a slot, or None if it is past the end. The hottest callers inline this."""
    return table[slot >> 12][slot >> 6 & 63][slot & 63] if slot >> 12 < len(table) else None


def write(table: Table, items: Mapping[int, Any]) -> Table:
    """A table like this one, with `items` in their slots."""
    table = table.copy()
    # In slot order, the writes to each page are consecutive, so it is copied once.
    leaf_end = branch_end = 0
    for slot in sorted(items):
        if slot >= leaf_end:
            page = slot >> 6
            if slot >= branch_end:
                top = page >> 6
                if top >= len(table):
                    table += [_BRANCH] * (top + 1 - len(table))
                branch = table[top] = table[top].copy()
                branch_end = top + 1 << 12
            leaf = branch[page & 63] = branch[page & 63].copy()
            leaf_end = page + 1 << 6
        leaf[slot & 63] = items[slot]
    return table


def differences(old: Table, new: Table) -> list[int]:
    """The slots where `old` has something, and `new` something else. Shared pages cost nothing."""
    pages = [(0, old, new + [None] * (len(old) - len(new)))]
    for _ in range(3):
        pages = [
            (64 * start + index, a[index], b and b[index])
            for start, a, b in pages
            for index in (compress(count(), map(is_not, a, b)) if b else range(len(a)))
        ]
    return [slot for slot, node, _ in pages if node is not None]
