"""The critical pairs of some equations, whether they join, and what follows from that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from ...strategies import Strategy
from ...strategies.equations.equation import Equation
from ...strategies.equations.patterns import Literal, show
from ...strategies.expression import as_source
from ..reports import Counterexample, Report, Vacuous
from .first_order import (
    Application,
    Head,
    Substitution,
    Term,
    replaced,
    size,
    substituted,
    subterms,
    unified,
    variables_of,
)
from .rules import (
    NOTHING,
    TermRule,
    Unsupported,
    as_pattern,
    evaluated,
    holds,
    is_computed,
    rewrites,
    term_rules,
)
from .termination import is_terminating

_LARGEST = 200
"""The size of a term that is not rewritten further."""
_SAMPLES: dict[Any, list[Any]] = {
    float: [0.0, 1.0, -1.0, 0.5, -0.0],
    bool: [False, True],
    str: ["a", "b", ""],
    bytes: [b"a", b"b", b""],
}
_INTEGERS = [0, 1, 2, -1, 3]
_MOST_INSTANCES = 125


class Pair(NamedTuple):
    """`outer` rewrites the whole of `peak` to `one`, and `inner` rewrites it to `other`."""

    outer: str
    inner: str
    peak: Term
    one: Term
    other: Term
    guards: tuple[Term, ...]

    def instance(self, values: Substitution) -> Pair:
        peak, one, other, *guards = (
            substituted(term, values) for term in (self.peak, self.one, self.other, *self.guards)
        )
        return Pair(self.outer, self.inner, peak, evaluated(one), evaluated(other), tuple(guards))


def check_critical_pairs(
    equations: Sequence[Strategy], max_steps: int, assume_ends: bool
) -> Report:
    __tracebackhide__ = True
    claim = f"{as_source(list(equations))} is confluent"
    given = [each for each in equations if isinstance(each, Equation)]
    if others := [each for each in equations if not isinstance(each, Equation)]:
        raise TypeError(f"check_confluent needs inputs, since '{others[0]}' is not an equation")

    def undecided(why: object) -> Vacuous:
        return Vacuous(f"nothing shows that {claim}: {why}. To test it on programs, give inputs")

    try:
        rules = term_rules(given)
    except Unsupported as why:
        raise undecided(why) from None
    pairs, doubts = sorted(_pairs(rules), key=lambda pair: size(pair.peak)), []
    for pair in pairs:
        if (ends := _ends(pair, rules, max_steps)) is True:
            continue
        instances = ((each, _ends(each, rules, max_steps)) for each in _instances(pair))
        for case, found in [(pair, ends)] if ends else instances:
            if isinstance(found, tuple):
                raise _counterexample(claim, case, *found)
        doubts.append(
            f"{pair.outer} and {pair.inner} rewrite {_text(pair.peak)} to {_text(pair.one)} and "
            f"{_text(pair.other)}, which were not shown to join for all data, in {max_steps} steps"
        )
    if doubt := next(iter([*doubts, *_inspected_subtrees(rules)]), None):
        raise undecided(doubt)
    if all(pair.one == pair.other for pair in pairs) and all(map(_is_left_linear, rules)):
        reason = "it is weakly orthogonal"
    elif is_terminating(rules):
        reason = "it terminates, and its critical pairs join"
    elif assume_ends:
        reason = "its critical pairs join"
        claim += " if it terminates"
    else:
        raise undecided(
            "its critical pairs join, but it was not shown to terminate. If it does, say so with "
            "assume_ends=True"
        )
    overlaps = {rule.name: sum(rule.name in pair[:2] for pair in pairs) for rule in rules}
    return Report(f"{claim}, since {reason}", len(pairs), overlaps, 0, None)


def _pairs(rules: Sequence[TermRule]) -> Iterator[Pair]:
    for (i, outer), (j, inner) in product(enumerate(rules), repeat=2):
        apart = {name: f"{name}'" for name in variables_of(inner.left)}
        left, right = substituted(inner.left, apart), substituted(inner.right, apart)
        guards = tuple(filter(None, [outer.guard, inner.guard and substituted(inner.guard, apart)]))
        for path, part, data in subterms(outer.left):
            # At the root, a rule agrees with itself, and two rules need only one pair.
            if isinstance(part, str) or data or (not path and i >= j):
                continue
            if (unifier := unified(part, left)) is not None:
                if NOTHING in (substituted(outer.right, unifier), substituted(right, unifier)):
                    continue
                other = replaced(outer.left, path, right)
                pair = Pair(outer.name, inner.name, outer.left, outer.right, other, guards)
                pair = pair.instance(unifier)
                used = variables_of(pair.peak)
                pair = pair.instance({new: old for old, new in apart.items() if old not in used})
                if False not in map(holds, pair.guards):
                    yield pair


def _ends(pair: Pair, rules: Sequence[TermRule], max_steps: int) -> bool | tuple[Term, Term]:
    """True if the pair joins, two terms that it leads to if those never do, or else False."""

    def is_decided(term: Term, results: list[Term | None]) -> bool:
        return None not in results and not is_computed(term)

    def explore(start: Term, follows_all: bool) -> tuple[list[Term], bool]:
        """Terms that it rewrites to, and whether there is no other."""
        queue, seen, is_complete = [start], {start}, True
        for term in islice(queue, max_steps + 1):
            if size(term) > _LARGEST:
                return queue, False
            results = list(islice(rewrites(term, rules, pair.guards), None if follows_all else 1))
            is_complete &= is_decided(term, results)
            for result in results:
                if result is not None and result not in seen:
                    seen.add(result)
                    queue.append(result)
        return queue, is_complete and len(queue) <= max_steps + 1

    is_real = all(map(holds, pair.guards))
    sides = pair.one, pair.other
    # Following one rewrite at each step is enough where the rules terminate.
    for follows_all in False, True:
        (mine, is_all_mine), (theirs, is_all_theirs) = (explore(s, follows_all) for s in sides)
        if not set(mine).isdisjoint(theirs):
            return True
        if is_real and is_all_mine and is_all_theirs:
            if follows_all:
                return sides
            if not any(list(rewrites(end, rules, ())) for end in (mine[-1], theirs[-1])):
                return mine[-1], theirs[-1]
    return False


def _instances(pair: Pair) -> Iterator[Pair]:
    """The pair with small values for its data, and for what its own functions are given."""
    sorts: dict[str, type] = {}
    for term in pair.peak, pair.one, pair.other, *pair.guards:
        for _, part, data in subterms(term):
            if isinstance(part, str) and data:
                sorts.setdefault(part, data)
    choices = product(*(_SAMPLES.get(sort, _INTEGERS) for sort in sorts.values()))
    for values in islice(choices, _MOST_INSTANCES if sorts else 0):
        data_terms = (Application(Head(Literal, Literal(value))) for value in values)
        if all(map(holds, (case := pair.instance(dict(zip(sorts, data_terms)))).guards)):
            yield case


def _inspected_subtrees(rules: Sequence[TermRule]) -> Iterator[str]:
    """Where a rewrite below a variable may change what a rule does, which no pair covers."""
    for rule in rules:
        subtrees = [part for _, part, data in subterms(rule.left) if not data]
        for term in filter(None, [rule.left, rule.right, rule.guard]):
            for _, part, data in subterms(term):
                if isinstance(part, str) and data and part in subtrees:
                    yield (
                        f"{rule.name} uses {part} as data, but its field is not annotated as a "
                        "number or a string, so other rules may rewrite it"
                    )


def _is_left_linear(rule: TermRule) -> bool:
    return len(names := variables_of(rule.left)) == len(set(names))


def _counterexample(claim: str, pair: Pair, one: Term, other: Term) -> Counterexample:
    details = {
        "one first step": f"{pair.outer}, to {_text(pair.one)}",
        "another first step": f"{pair.inner}, to {_text(pair.other)}",
        "what never joins": f"{_text(one)} and {_text(other)}",
    }
    return Counterexample(claim, _text(pair.peak), details, None)


def _text(term: Term) -> str:
    return show(as_pattern(term))
