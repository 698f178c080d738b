"""A persistent array from slot numbers to nodes: a four-level trie of 32-item lists.

A write copies only the pages on its path, and no page changes once a table holds it. A `pvector`
would do the same job, but its C build shows the garbage collector every element of every version,
which makes keeping versions quadratic, and its pure-Python build is slow to read.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

Table: TypeAlias = list[Any]

_LEAF: list[Any] = [None] * 32
_LOW = [_LEAF] * 32
_HIGH = [_LOW] * 32


def from_items(items: list[Any]) -> Table:
    """The table with `items[i]` in slot `i`."""
    for blank in (None, _LEAF, _LOW):
        items = [items[start : start + 32] for start in range(0, len(items), 32)]
        items[-1] += [blank] * (32 - len(items[-1]))
    return items


def read(table: Table, slot: int) -> Any:
    return table[slot >> 15][slot >> 10 & 31][slot >> 5 & 31][slot & 31]


def write(table: Table, items: Mapping[int, Any]) -> Table:
    """A table like this one, with `items` in their slots."""
    table = table.copy()
    # In slot order, each page is met in one unbroken run, so it is copied once.
    at_high = at_low = at_leaf = -1
    for slot in sorted(items):
        if slot >> 5 != at_leaf:
            if slot >> 10 != at_low:
                if slot >> 15 != at_high:
                    at_high = slot >> 15
                    while at_high >= len(table):
                        table.append(_HIGH)
                    high = table[at_high] = table[at_high].copy()
                at_low = slot >> 10
                low = high[at_low & 31] = high[at_low & 31].copy()
            at_leaf = slot >> 5
            leaf = low[at_leaf & 31] = low[at_leaf & 31].copy()
        leaf[slot & 31] = items[slot]
    return table
