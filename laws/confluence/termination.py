"""Showing that rules terminate, by finding an order in which each makes a term smaller."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TypeAlias

from .first_order import Application, Head, Term, size, variables_of
from .rules import TermRule, is_computed

_Precedence: TypeAlias = frozenset[tuple[Head, Head]]
"""Pairs of a greater head and a lesser one. It is transitive."""
_Pairs: TypeAlias = Sequence[tuple[Term, Term]]
_MOST_COMPARISONS = 20_000


def is_terminating(rules: Sequence[TermRule]) -> bool:
    """False means only that no order was found. Guards are ignored, since they only stop rules."""
    for by_size, keeps_data, direction in product((True, False), (False, True), (1, -1)):
        pairs = [
            (_view(rule.left, keeps_data, direction), _view(rule.right, keeps_data, direction))
            for rule in rules
        ]
        if not any(is_computed(right) for _, right in pairs) and _Order(by_size).orients(pairs):
            return True
    return False


def _view(term: Term, keeps_data: bool, direction: int) -> Term:
    """The arguments that an order looks at, in the order in which it does."""
    if isinstance(term, str):
        return term
    kept = [part for part, data in zip(term.arguments, term.head.data) if keeps_data or not data]
    arguments = tuple(_view(part, keeps_data, direction) for part in kept[::direction])
    return Application(term.head, arguments)


class _Order:
    """The Knuth-Bendix order with unit weights, or else the lexicographic path order.

    A comparison yields each way to extend a precedence so that it holds.
    """

    def __init__(self, by_size: bool) -> None:
        self.by_size, self.comparisons = by_size, 0

    def orients(self, pairs: _Pairs) -> bool:
        stack, seen = [(0, _Precedence())], set()
        while stack and stack[-1][0] < len(pairs):
            if (state := stack.pop()) not in seen:
                seen.add(state)
                done, precedence = state
                options = list(dict.fromkeys(self.greater(*pairs[done], precedence)))
                stack += [(done + 1, each) for each in sorted(options, key=len, reverse=True)]
        return bool(stack)

    def greater(self, a: Term, b: Term, precedence: _Precedence) -> Iterator[_Precedence]:
        self.comparisons += 1
        if isinstance(a, str) or self.comparisons > _MOST_COMPARISONS:
            return
        if self.by_size and Counter(variables_of(b)) - Counter(variables_of(a)):
            return
        if self.by_size and size(a) != size(b):
            yield from [precedence] if size(a) > size(b) else []
        elif isinstance(b, str):
            yield from [precedence] if b in variables_of(a) else []
        elif self.by_size:
            yield from self.by_head(a, b, precedence)
        elif b in a.arguments:
            yield precedence
        else:
            for argument in a.arguments:
                yield from self.greater(argument, b, precedence)
            for found in self.by_head(a, b, precedence):
                yield from self.above_all(a, b.arguments, found)

    def by_head(
        self, a: Application, b: Application, precedence: _Precedence
    ) -> Iterator[_Precedence]:
        if a.head == b.head:
            for mine, theirs in [(x, y) for x, y in zip(a.arguments, b.arguments) if x != y][:1]:
                yield from self.greater(mine, theirs, precedence)
        elif (b.head, a.head) not in precedence:
            above = [a.head, *(high for high, low in precedence if low == a.head)]
            below = [b.head, *(low for high, low in precedence if high == b.head)]
            yield precedence.union(product(above, below))

    def above_all(
        self, a: Term, others: Sequence[Term], precedence: _Precedence
    ) -> Iterator[_Precedence]:
        if not others:
            yield precedence
        for found in dict.fromkeys(self.greater(a, others[0], precedence)) if others else ():
            yield from self.above_all(a, others[1:], found)
