"""Sharing out the items of a sequence among patterns, in order or in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

from .likeness import fingerprint, look_alike, same
from .operations import Terms
from .patterns import Bindings, Node, Rest, Variable

Match: TypeAlias = Callable[[Any, Any, Bindings], Iterator[Bindings]]
_SCANS = 3
"""An index of the items costs as much as about this many searches without one."""


def in_order(
    match: Match, patterns: Sequence[Any], terms: Terms, bound: Bindings, start: int = 0
) -> Iterator[Bindings]:
    """The matches of the items from `start` on. Earlier variables take as few as they can."""
    items = terms.items
    if not patterns:
        if start == len(items):
            yield bound
        return
    first, *others = patterns
    least, most = _least([first]), len(items) - start - _least(others)
    is_last_choice = not any(map(terms.takes_several, others))
    if most < least:
        return
    if not terms.takes_several(first):
        if most == 1 or not is_last_choice:
            for found in match(first, items[start], bound):
                yield from in_order(match, others, terms, found, start + 1)
    elif first.name in bound:
        wanted = terms.spread(first, bound[first.name])
        stop = start + len(wanted)
        if len(wanted) <= most and all(map(same, wanted, items[start:stop])):
            yield from in_order(match, others, terms, bound, stop)
    else:
        # Binding it costs as much as it takes, so first see whether the next pattern fits.
        looks_ahead = others and not terms.takes_several(others[0])
        for stop in range(start + (most if is_last_choice else least), start + most + 1):
            if not looks_ahead or _fits(match, others[0], items[stop], bound):
                found = {**bound, first.name: terms.value(first, range(start, stop))}
                yield from in_order(match, others, terms, found, stop)


class AnyOrder:
    """Matching as a multiset.

    The patterns that are not variables go first, starting with the one that fits the fewest items.
    The items for a variable that they bind are then looked up, and not searched for.
    """

    def __init__(self, match: Match, patterns: Sequence[Any], terms: Terms) -> None:
        self.match, self.patterns, self.terms, self.items = match, patterns, terms, terms.items
        self.variables = [each for each in patterns if type(each) in (Variable, Rest)]
        self.look_ups = 0

    def matches(self, bound: Bindings) -> Iterator[Bindings]:
        spare = len(self.items) - _least(self.patterns)
        if spare < 0 or (spare and not any(map(self.terms.takes_several, self.variables))):
            return
        nodes = [each for each in self.patterns if type(each) not in (Variable, Rest)]
        if len(nodes) == 1:  # there is nothing to order or to assign
            yield from self._place([(nodes[0], list(range(len(self.items))))], set(), bound)
            return
        options = [
            (each, [at for at, it in enumerate(self.items) if _fits(self.match, each, it, bound)])
            for each in nodes
        ]
        options.sort(key=lambda option: len(option[1]))
        if _can_assign([indices for _, indices in options]):
            yield from self._place(options, set(), bound)

    def _place(
        self, options: list[tuple[Any, list[int]]], used: set[int], bound: Bindings
    ) -> Iterator[Bindings]:
        if not options:
            yield from self._share(self.variables, used, bound)
            return
        (pattern, indices), *others = options
        for at in indices:
            for found in () if at in used else self.match(pattern, self.items[at], bound):
                yield from self._place(others, used | {at}, found)

    def _share(self, variables: list[Any], used: set[int], bound: Bindings) -> Iterator[Bindings]:
        terms, others = self.terms, variables.copy()
        if not variables:
            if len(used) == len(self.items):
                yield bound
            return
        first = next((each for each in variables if each.name in bound), None) or min(
            variables, key=lambda each: (terms.takes_several(each), -variables.count(each))
        )
        others.remove(first)
        if first.name in bound:
            used = used.copy()
            for wanted in terms.spread(first, bound[first.name]):
                if (at := next(self._copies(wanted, used), None)) is None:
                    return
                used.add(at)
            yield from self._share(others, used, bound)
            return
        times, rivals = variables.count(first), [each for each in others if each != first]
        free, least = self._free(used, times), _least([first])
        most = (len(self.items) - len(used) - _least(rivals)) // times
        most = min(most, len(free) if terms.takes_several(first) else 1)
        for size in range(least if rivals else max(least, most), most + 1):
            for chosen in combinations(free, size):
                if rivals and size > 1:
                    terms.charge(len(self.items))
                found = {**bound, first.name: terms.value(first, chosen)}
                yield from self._share(others, used.union(chosen), found)

    def _free(self, used: set[int], times: int) -> list[int]:
        """The items that a variable can take, if it occurs so many times."""
        free = [at for at in range(len(self.items)) if at not in used]
        if times == 1:
            return free
        found, seen = [], used.copy()
        for at in free:
            if at not in seen:
                copies = [at, *self._copies(self.items[at], seen, but=at)]
                seen.update(copies)
                found += copies[: len(copies) // times]
        return sorted(found)

    def _copies(self, value: Any, used: set[int], but: int = -1) -> Iterator[int]:
        self.look_ups += 1
        if self.look_ups > _SCANS:
            alike: Iterable[int] = self._index.get(fingerprint(value), ())
        else:
            kin = (at for at, item in enumerate(self.items) if type(item) is type(value))
            alike = (at for at in kin if look_alike(self.items[at], value))
        for at in alike:
            if at not in used and at != but and same(self.items[at], value):
                yield at

    @cached_property
    def _index(self) -> dict[Any, list[int]]:
        index: dict[Any, list[int]] = {}
        for at, item in enumerate(self.items):
            index.setdefault(fingerprint(item), []).append(at)
        return index


def _least(patterns: Sequence[Any]) -> int:
    return len(patterns) - list(map(type, patterns)).count(Rest)


def _fits(match: Match, pattern: Any, item: Any, bound: Bindings) -> bool:
    if type(pattern) is Node and not isinstance(item, pattern.cls):
        return False
    return next(match(pattern, item, bound), None) is not None


def _can_assign(options: list[list[int]]) -> bool:
    """Whether each can have one of its options to itself: Kuhn's bipartite matching."""
    owners: dict[int, int] = {}

    def assign(taker: int, seen: set[int]) -> bool:
        for at in options[taker]:
            if at not in seen:
                seen.add(at)
                if at not in owners or assign(owners[at], seen):
                    owners[at] = taker
                    return True
        return False

    return all(assign(taker, set()) for taker in range(len(options)))
