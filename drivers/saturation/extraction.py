"""The cheapest tree of each e-class.

egglog's own extraction recurses, is quadratic on a deep term, and counts in 64 bits, which a shared
tree overflows. It also knows nothing of the objects that the result should keep.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from heapq import heapify, heappop, heappush
from typing import Any

from ...ir.core.trampoline import Task, finish
from .egraph import EClass, ENode, Snapshot
from .terms import Terms

_NEARBY = 32
"""How many values below a replaced node are searched for the parts of its replacement."""


class Extraction:
    """Knuth's extension of Dijkstra's algorithm. Ties do not depend on egglog's order of rows."""

    def __init__(self, terms: Terms, snapshot: Snapshot) -> None:
        self._terms, self._class_of = terms, snapshot.class_of
        self._costs: dict[EClass, int] = {}
        self._best: dict[EClass, ENode] = {}
        self.ranks: dict[EClass, int] = {}
        """A numbering of the classes that is the same on every run."""
        self._improved: dict[int, Any] = {}
        self._built: dict[EClass, Any] = {}
        self._choose(list(snapshot.nodes()))

    def _choose(self, nodes: list[ENode]) -> None:
        costs, ranks, weights = self._costs, self.ranks, self._terms.weights
        users, waiting = defaultdict(list), [len(parts) for _, parts, _ in nodes]
        ready: list[tuple[int, int, list[int], int]] = []
        for index, (symbol, parts, _) in enumerate(nodes):
            for part in parts:
                users[part].append(index)
            if not parts:
                ready.append((weights[symbol], symbol, [], index))
        heapify(ready)
        totals = [weights[symbol] for symbol, _, _ in nodes]
        offers: dict[EClass, tuple[int, int]] = {}  # the least cost so far, and when it was found
        while ready:
            cost, _, _, index = heappop(ready)
            if (eclass := nodes[index][2]) in costs:
                continue
            rank = ranks[eclass] = len(ranks)
            costs[eclass], self._best[eclass] = cost, nodes[index]
            for user in users.pop(eclass, ()):
                totals[user] += cost
                waiting[user] -= 1
                if not waiting[user]:
                    symbol, parts, owner = nodes[user]
                    if (offer := (totals[user], rank)) <= offers.get(owner, offer):
                        offers[owner] = offer
                        heappush(ready, (offer[0], symbol, [ranks[each] for each in parts], user))

    def improved(self, value: Any) -> Any:
        """The cheapest equal of a numbered value. What cannot be improved is the same object."""
        return finish(self._improve(value))

    def cheapest(self, eclass: EClass) -> Any:
        return finish(self._build(eclass, {}))

    def _improve(self, value: Any) -> Task[Any]:
        terms, costs, class_of = self._terms, self._costs, self._class_of
        term, parts, _ = terms.seen[id(value)]
        if terms.costs[term] == (least := costs[class_of[term]]):
            return value
        if id(value) not in self._improved:
            symbol, *below = terms.rows[term]
            if terms.weights[symbol] + sum([costs[class_of[each]] for each in below]) == least:
                new = []
                for part in parts:
                    new.append((yield self._improve(part)))
                made = terms.join(value, new)
            else:
                made = yield self._build(class_of[term], self._nearby(parts))
                made = terms.adopt(value, made)
            self._improved[id(value)] = made
        return self._improved[id(value)]

    def _nearby(self, parts: Sequence[Any]) -> dict[EClass, Any]:
        """Equal subtrees may differ in their locations, so a replacement prefers its own."""
        queue, found = list(parts), dict[EClass, Any]()
        for value in queue:
            term, below, _ = self._terms.seen[id(value)]
            found.setdefault(self._class_of[term], value)
            if len(queue) < _NEARBY:
                queue += below
        return found

    def _build(self, eclass: EClass, nearby: dict[EClass, Any]) -> Task[Any]:
        if eclass in nearby:
            return (yield self._improve(nearby[eclass]))
        if eclass in self._known:
            return self._known[eclass]
        if eclass not in self._built:
            symbol, parts, _ = self._best[eclass]
            new = []
            for part in parts:
                new.append((yield self._build(part, nearby)))
            if (node := (symbol, *parts)) in self._origins:
                self._built[eclass] = self._terms.join(self._origins[node], new)
            else:
                self._built[eclass] = self._terms.builders[symbol](new)
        return self._built[eclass]

    @cached_property
    def _known(self) -> dict[EClass, Any]:
        """For a class, the first numbered value in it that is as cheap as any."""
        terms = self._terms
        return {
            eclass: terms.values[term]
            for term, eclass in sorted(self._class_of.items(), reverse=True)
            if terms.costs[term] == self._costs[eclass]
        }

    @cached_property
    def _origins(self) -> dict[tuple[Any, ...], Any]:
        """For each e-node that egglog did not make, the first value that it came from."""
        terms, class_of = self._terms, self._class_of
        loaded = list(zip(terms.rows[: len(class_of)], terms.values))
        return {(row[0], *map(class_of.get, row[1:])): value for row, value in reversed(loaded)}
