"""Shrinking a counterexample."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from .fuzzer import replace_all
from .generator import Generator
from .terms import Sort, Term

_MAX_ATTEMPTS = 3000


def shrink(
    generators: Sequence[Generator], terms: Sequence[Term], fails: Callable[[list[Term]], bool]
) -> list[Term]:
    """Simplify the terms of a case one step at a time, for as long as `fails` stays true."""
    best, tries = list(terms), 0
    while True:
        for index, term in ((i, t) for i, g in enumerate(generators) for t in _simpler(g, best[i])):
            case = [*best[:index], term, *best[index + 1 :]]
            if (tries := tries + 1) > _MAX_ATTEMPTS:
                return best
            if fails(case):
                best = case
                break
        else:
            return best


def _simpler(generator: Generator, term: Term) -> Iterator[Term]:
    places, complexity = list(term.subterms(generator.root)), _complexity(generator, term)
    for path, sort, old in places:
        repeated = sum(old.same(other) for _, _, other in places) > 1
        for new in _replacements(generator, sort, old, is_root=not path):
            together = [replace_all(generator, term, old, new)] if repeated else []
            for smaller in (*together, term.replace(path, new)):
                if _complexity(generator, smaller) < complexity:
                    yield smaller


def _replacements(generator: Generator, sort: Sort, old: Term, is_root: bool) -> Iterator[Term]:
    members, forms = generator.members, generator.forms[sort]
    for family in generator.leaves[sort]:
        yield generator.smallest(family[0])
    for _, _, inner in list(old.subterms(sort))[1:]:
        if inner.form in members[sort]:
            yield inner
        elif is_root and (whole := generator.as_root(inner)):
            yield whole
    for index in range(len(old.parts)):  # drop one item
        sorts = old.form.parts[:index] + old.form.parts[index + 1 :]
        if form := next((f for f in forms if f.name == old.form.name and f.parts == sorts), None):
            yield Term(form, old.parts[:index] + old.parts[index + 1 :])
    if old.form.domain:
        yield from (old._replace(value=value) for value in old.form.domain.simpler(old.value))


def _complexity(generator: Generator, term: Term) -> tuple[int, int, int]:
    places = list(term.subterms(generator.root))
    order = sum(generator.forms[sort].index(each.form) for _, sort, each in places)
    ranks = sum(each.form.domain.rank(each.value) for _, _, each in places if each.form.domain)
    return len(places), order, ranks
