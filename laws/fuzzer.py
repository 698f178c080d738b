"""Coverage-guided generation of inputs that rules match.

An input joins the corpus when it takes a new path through a rule's code. Most later inputs are
mutations of the corpus, so a deep pattern is matched one piece at a time and then explored.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from ..ir import Handle
from .generator import Generator
from .handles import as_handle
from .inspection import Coverage, RuleInspector
from .literals import neighbours
from .terms import Form, Path, Sort, Term, pick

_MAX_SIZE = 40
"""The maximum number of subterms in a mutated input."""
_CORPUS_SIZE = 6
"""The number of inputs kept for each distinct coverage."""
_MUTATIONS = (
    *("value", "value", "value", "repeat", "repeat", "retype"),
    *("rebuild", "wrap", "leaf", "regenerate", "variant", "variant"),
)
"""The kinds of mutation. One that is listed several times is chosen more often."""


class Fuzzer:
    """Proposes inputs from one generator, and learns from the coverage of each."""

    def __init__(self, generator: Generator, inspector: RuleInspector, random: Random) -> None:
        self.generator, self.inspector, self.rand = generator, inspector, random.randrange
        names = {form.name for forms in generator.forms.values() for form in forms}
        self.preferred = {name for name in names if inspector.mentions(name)}
        self.hints: Sequence[Any] = inspector.constants
        self.corpus: dict[Coverage, list[Term]] = {}
        self.coverages: dict[int, list[Coverage]] = {}
        self.visits: Counter[Coverage] = Counter()
        self.matches: Counter[int] = Counter()
        self.queued: list[Term] = generator.listed[::-1]

    def propose(self) -> Term:
        rand, generator = self.rand, self.generator
        self.hints = self.inspector.constants
        if self.queued:
            return self.queued.pop()
        if self.corpus and rand(6):
            term = pick(rand, self.corpus[self.choose_coverage()])
            for _ in range(pick(rand, (1, 1, 1, 2, 3))):
                term = self.mutate(term)
            if term.size() <= _MAX_SIZE:
                return term
        return self.generate(generator.root, min(generator.depth, 1 + rand(generator.depth + 1)))

    def choose_coverage(self) -> Coverage:
        """Prefer a rare match of a rule that seldom fires, or else the miss that ran furthest."""
        rand, rules = self.rand, list(self.coverages)
        rule = min(pick(rand, rules), pick(rand, rules), key=self.matches.__getitem__)
        seen = self.coverages[rule]
        hits = [coverage for coverage in seen if coverage.matched]
        if hits and rand(4):
            return min(pick(rand, hits), pick(rand, hits), key=self.visits.__getitem__)
        if rand(4):
            return max((pick(rand, seen) for _ in range(2 * len(seen))), key=lambda c: len(c.ran))
        return pick(rand, seen)

    def learn(self, term: Term, start: Handle) -> None:
        size = term.size()
        for coverage in dict.fromkeys(self.inspector.coverages(start)):
            if coverage not in self.corpus:
                self.corpus[coverage] = [self.minimize(term, coverage)] * _CORPUS_SIZE
                self.coverages.setdefault(coverage.rule, []).append(coverage)
                if coverage.matched:  # similar inputs are likely to reach the rule's other cases
                    self.queued[:0] = self.variants(self.corpus[coverage][0])
            self.visits[coverage] += 1
            self.matches[coverage.rule] += coverage.matched
            corpus, slot = self.corpus[coverage], self.rand(_CORPUS_SIZE)
            if size <= min(each.size() for each in corpus) + 2 * self.rand(2):
                corpus[slot] = term  # a mutation of a small input is more likely to matter

    def variants(self, term: Term) -> Iterator[Term]:
        """Yield `term` with a predicate or flag changed, or a subterm replaced by another leaf.

        A constant may be repeated by chance, so each pair of its occurrences is replaced too.
        """
        generator = self.generator
        places = list(term.subterms(generator.root))
        for path, sort, old in places:
            if old.form.depth and old.form.variant is not None:
                for form in self.same_signature(old.form, sort):
                    yield term.replace(path, old._replace(form=form))
            is_repeated = old.form.depth and sum(old.same(each) for _, _, each in places) > 1
            for form in generator.forms[sort] if old.form.domain or is_repeated else ():
                if form.domain and form is not old.form:
                    yield (once := term.replace(path, new := generator.smallest(form)))
                    for other, wanted, duplicate in places:
                        if other > path and duplicate.same(old) and self.fits(new, wanted):
                            yield once.replace(other, new)

    def same_name(self, form: Form, sort: Sort) -> list[Form]:
        """Return the forms of `sort` that have the same name as `form`."""
        return [other for other in self.generator.forms[sort] if other.name == form.name]

    def same_signature(self, form: Form, sort: Sort) -> list[Form]:
        """Return those with the same name and parts, which differ only in a predicate or flag."""
        return [f for f in self.same_name(form, sort) if f.parts == form.parts and f != form]

    def minimize(self, term: Term, coverage: Coverage) -> Term:
        """Return `term` without the subterms that are not needed to reach `coverage`."""
        generator = self.generator

        def still_covers(smaller: Term) -> bool:
            return coverage in self.inspector.coverages(as_handle(generator.build(smaller)))

        for _, _, inner in sorted(term.subterms(generator.root), key=lambda at: at[2].size())[:-1]:
            whole = generator.as_root(inner) if inner.parts else None
            if whole and still_covers(whole):
                term = whole
                break
        replaced: list[Path] = []
        for path, sort, old in list(term.subterms(generator.root))[1:]:
            if old.size() > 2 and not any(path[: len(above)] == above for above in replaced):
                smaller = term.replace(path, self.generate(sort, 0))
                if still_covers(smaller):
                    term = smaller
                    replaced.append(path)
        return term

    def generate(self, sort: Sort, depth: float, prefer: bool = True) -> Term:
        form = self.generator.choose(sort, depth, self.rand, self.preferred if prefer else ())
        parts: list[Term] = []
        for wanted in form.parts:
            reusable = [part for part in parts if self.fits(part, wanted)]
            repeats, below = reusable and not self.rand(5), depth - form.depth
            parts.append(reusable[-1] if repeats else self.generate(wanted, below, prefer))
        return Term(form, tuple(parts), form.domain and form.domain.draw(self.rand, self.hints))

    def fits(self, term: Term, sort: Sort) -> bool:
        return term.form in self.generator.members[sort]

    def mutate(self, term: Term) -> Term:
        rand, generator = self.rand, self.generator
        places = list(term.subterms(generator.root))
        literals = [place for place in places if place[2].form.domain]
        nearby = [near for _, _, each in literals for near in neighbours(each.value)]
        self.hints = nearby if rand(2) else self.inspector.constants
        mutation = pick(rand, _MUTATIONS)
        # A wrapper, such as the function around an expression, is changed only by "retype".
        mutable = [place for place in places if place[2].form.depth]
        ops = [place for place in mutable if place[2].form.variant is not None]
        path, sort, old = pick(rand, {"value": literals, "variant": ops}.get(mutation) or mutable)
        match mutation:
            case "variant" if ops:  # the same op, with another predicate or other operand types
                forms = self.same_signature(old.form, sort) or self.same_name(old.form, sort)
                new = self.convert(old, pick(rand, forms))
            case "value" if old.form.domain:
                new = old._replace(value=old.form.domain.draw(rand, self.hints))
            case "value" | "repeat":  # a copy of another subterm, as in x - x
                new = pick(rand, [each for _, _, each in places if self.fits(each, sort)])
            case "leaf" if old.form.domain:  # swap a constant for a variable, or the reverse
                new = self.generate(sort, 0, prefer=False)
            case "retype":  # the whole input, with other types
                path, old = (), term
                new = self.convert(old, pick(rand, self.same_name(old.form, generator.root)))
            case "rebuild":  # another form with the same parts
                like = self.same_name(old.form, sort)
                other = generator.choose(sort, len(old.parts), rand, self.preferred)
                new = self.convert(old, pick(rand, like) if len(like) > 1 and rand(2) else other)
            case _:
                new = self.generate(sort, pick(rand, (0, 1, 1, 2)), prefer=rand(4) > 0)
                inner = [at for at, slot, _ in new.subterms(sort) if at and self.fits(old, slot)]
                if mutation == "wrap" and inner:  # keep the old subterm inside the new one
                    new = new.replace(pick(rand, inner), old)
        return replace_all(generator, term, old, new) if rand(2) else term.replace(path, new)

    def convert(self, term: Term, form: Form) -> Term:
        """Return a term of `form` that is as similar to `term` as possible."""
        if domain := form.domain:
            value = domain.coerce(term.value)
            return Term(form, (), domain.draw(self.rand, self.hints) if value is None else value)
        parts: list[Term] = []
        for old, sort in zip(term.parts, form.parts):
            like = [f for f in self.same_name(old.form, sort) if f.variant == old.form.variant]
            reusable = [new for was, new in zip(term.parts, parts) if was.same(old)]
            if reusable and self.fits(reusable[0], sort):
                parts.append(reusable[0])
            elif self.fits(old, sort):
                parts.append(old)
            elif like:
                parts.append(self.convert(old, pick(self.rand, like)))
            else:
                parts.append(self.generate(sort, 0))
        parts += [self.generate(sort, 1) for sort in form.parts[len(parts) :]]
        return Term(form, tuple(parts))


def replace_all(generator: Generator, term: Term, old: Term, new: Term) -> Term:
    """Replace every occurrence of `old`, so that subterms that were equal stay equal."""
    for path, sort, each in list(term.subterms(generator.root)):
        if each.same(old) and new.form in generator.members[sort]:
            term = term.replace(path, new)
    return term
