"""Making a counterexample small."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from .generator import Generator
from .steering import replace_all
from .terms import Sort, Term

_TRIES = 3000


def shrink(
    generators: Sequence[Generator], terms: Sequence[Term], fails: Callable[[list[Term]], bool]
) -> list[Term]:
    """Simplify the terms of a case, one step at a time, for as long as it still `fails`."""
    best, tries = list(terms), 0
    while True:
        for index, term in ((i, t) for i, g in enumerate(generators) for t in _steps(g, best[i])):
            case = [*best[:index], term, *best[index + 1 :]]
            if (tries := tries + 1) > _TRIES:
                return best
            if fails(case):
                best = case
                break
        else:
            return best


def _steps(generator: Generator, term: Term) -> Iterator[Term]:
    places, weight = list(term.places(generator.root)), _weight(generator, term)
    for path, sort, old in places:
        repeated = sum(old.same(other) for _, _, other in places) > 1
        for new in _replacements(generator, sort, old, is_root=not path):
            together = [replace_all(generator, term, old, new)] if repeated else []
            for smaller in (*together, term.put(path, new)):
                if _weight(generator, smaller) < weight:
                    yield smaller


def _replacements(generator: Generator, sort: Sort, old: Term, is_root: bool) -> Iterator[Term]:
    members, forms = generator.members, generator.forms[sort]
    for family in generator.leaves[sort]:
        yield generator.smallest(family[0])
    for _, _, inner in list(old.places(sort))[1:]:
        if inner.form in members[sort]:
            yield inner
        elif is_root and (whole := generator.around(inner)):
            yield whole
    for index in range(len(old.parts)):  # one item fewer
        sorts = old.form.parts[:index] + old.form.parts[index + 1 :]
        if form := next((f for f in forms if f.name == old.form.name and f.parts == sorts), None):
            yield Term(form, old.parts[:index] + old.parts[index + 1 :])
    if old.form.data:
        yield from (old._replace(value=value) for value in old.form.data.simpler(old.value))


def _weight(generator: Generator, term: Term) -> tuple[int, int, int]:
    places = list(term.places(generator.root))
    order = sum(generator.forms[sort].index(each.form) for _, sort, each in places)
    ranks = sum(each.form.data.rank(each.value) for _, _, each in places if each.form.data)
    return len(places), order, ranks
