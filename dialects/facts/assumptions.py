"""The facts that hold at one program point, as a persistent (immutable, shared) value."""

from __future__ import annotations

from typing import NamedTuple

from ...ir.mlir.store.table import Table, lookup, write
from .orderings import ANY, swapped
from .ranges import Range

_MAX_COMPARED = 8
_BUCKETS = 1 << 18


class Assumptions(NamedTuple):
    """Ranges of, and comparisons between, *terms*: a value's slot, or `~bits` for a constant."""

    values: Table
    """For each slot, its range or None, and the values it was most recently compared with."""
    pairs: Table
    """A hash table from two terms, the greater first, to their possible orderings."""

    def range(self, slot: int) -> Range | None:
        found = lookup(self.values, slot)
        return found[0] if found else None

    def compared_with(self, term: int) -> tuple[int, ...]:
        found = term > 0 and lookup(self.values, term)
        return found[1] if found else ()

    def outcomes(self, a: int, b: int) -> int:
        if a < b:
            return swapped(self.outcomes(b, a))
        for first, second, found in lookup(self.pairs, hash((a, b)) % _BUCKETS) or ():
            if first == a and second == b:
                return int(found)
        return ANY

    def with_range(self, slot: int, bounds: Range) -> Assumptions:
        return Assumptions(
            write(self.values, {slot: (bounds, self.compared_with(slot))}), self.pairs
        )

    def with_outcomes(self, a: int, b: int, outcomes: int) -> Assumptions:
        if a < b:
            a, b, outcomes = b, a, swapped(outcomes)
        values, bucket = self.values, hash((a, b)) % _BUCKETS
        others = [each for each in lookup(self.pairs, bucket) or () if each[:2] != (a, b)]
        if b > 0 and b not in self.compared_with(a):
            ends = (a, b), (b, a)
            met = {
                x: (self.range(x), (y, *self.compared_with(x)[: _MAX_COMPARED - 1]))
                for x, y in ends
            }
            values = write(values, met)
        return Assumptions(values, write(self.pairs, {bucket: ((a, b, outcomes), *others)}))


EMPTY = Assumptions([], [])
UNREACHABLE = Assumptions([], [])
"""The state of unreachable blocks. Dominance does not hold there, so no fact is ever added."""
