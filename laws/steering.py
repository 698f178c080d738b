"""Growing inputs that rules match.

An input is kept when it takes a rule's code a new way. Most later inputs are variations on those
kept, so a deep pattern is met one piece at a time, and then explored.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from ..ir import Handle
from .clues import Clues, Way
from .generator import Generator
from .handles import as_handle
from .literals import neighbours
from .terms import Form, Path, Sort, Term, pick

_LARGEST = 40
"""The most subterms that a varied input may have."""
_KEPT = 6
"""How many inputs are kept for each way."""
_MOVES = (
    *("value", "value", "value", "repeat", "repeat", "retype"),
    *("reform", "wrap", "leaf", "regrow", "variant", "variant"),
)
"""The kinds of change that `vary` makes, each as often as it is listed."""


class Steering:
    def __init__(self, generator: Generator, clues: Clues, random: Random) -> None:
        self.generator, self.clues, self.dice = generator, clues, random.randrange
        names = {form.name for forms in generator.forms.values() for form in forms}
        self.liked = {name for name in names if clues.mention(name)}
        self.hints: Sequence[Any] = clues.constants
        self.kept: dict[Way, list[Term]] = {}
        self.ways: dict[int, list[Way]] = {}
        self.visits: Counter[Way] = Counter()
        self.matches: Counter[int] = Counter()
        self.queued: list[Term] = generator.listed[::-1]

    def propose(self) -> Term:
        dice, generator = self.dice, self.generator
        self.hints = self.clues.constants
        if self.queued:
            return self.queued.pop()
        if self.kept and dice(6):
            term = pick(dice, self.kept[self.promising()])
            for _ in range(pick(dice, (1, 1, 1, 2, 3))):
                term = self.vary(term)
            if term.size() <= _LARGEST:
                return term
        return self.grow(generator.root, min(generator.depth, 1 + dice(generator.depth + 1)))

    def promising(self) -> Way:
        """Mostly a rare match of a rule that seldom fires, or the miss that got furthest."""
        dice, rules = self.dice, list(self.ways)
        ways = self.ways[min(pick(dice, rules), pick(dice, rules), key=self.matches.__getitem__)]
        hits = [way for way in ways if way.matched]
        if hits and dice(4):
            return min(pick(dice, hits), pick(dice, hits), key=self.visits.__getitem__)
        if dice(4):
            return max((pick(dice, ways) for _ in range(2 * len(ways))), key=lambda w: len(w.ran))
        return pick(dice, ways)

    def learn(self, term: Term, start: Handle) -> None:
        size = term.size()
        for way in dict.fromkeys(self.clues.ways(start)):
            if way not in self.kept:
                self.kept[way] = [self.trim(term, way)] * _KEPT
                self.ways.setdefault(way.rule, []).append(way)
                if way.matched:  # a rule's other cases are likely to be next to this one
                    self.queued[:0] = self.variants(self.kept[way][0])
            self.visits[way] += 1
            self.matches[way.rule] += way.matched
            kept, slot = self.kept[way], self.dice(_KEPT)
            if size <= min(each.size() for each in kept) + 2 * self.dice(2):
                kept[slot] = term  # in a small input, a change is likely to be one that matters

    def variants(self, term: Term) -> Iterator[Term]:
        """`term` with another predicate or flag, or a variable for a constant or a repeat.

        A constant that is repeated may be so by chance, so each pair of places is tried too.
        """
        generator = self.generator
        places = list(term.places(generator.root))
        for path, sort, old in places:
            if old.form.depth and old.form.variant is not None:
                for form in self.alike(old.form, sort):
                    yield term.put(path, old._replace(form=form))
            is_repeated = old.form.depth and sum(old.same(each) for _, _, each in places) > 1
            for form in generator.forms[sort] if old.form.data or is_repeated else ():
                if form.data and form is not old.form:
                    yield (once := term.put(path, new := generator.smallest(form)))
                    for other, wanted, twin in places:
                        if other > path and twin.same(old) and self.fits(new, wanted):
                            yield once.put(other, new)

    def kin(self, form: Form, sort: Sort) -> list[Form]:
        """The forms of this sort that have the same name."""
        return [other for other in self.generator.forms[sort] if other.name == form.name]

    def alike(self, form: Form, sort: Sort) -> list[Form]:
        """The kin that take the same parts, and so differ only in a predicate or a flag."""
        return [each for each in self.kin(form, sort) if each.parts == form.parts and each != form]

    def trim(self, term: Term, way: Way) -> Term:
        """`term` without the subterms that have no part in its going that way."""
        generator = self.generator

        def goes(smaller: Term) -> bool:
            return way in self.clues.ways(as_handle(generator.build(smaller)))

        for _, _, inner in sorted(term.places(generator.root), key=lambda at: at[2].size())[:-1]:
            whole = generator.around(inner) if inner.parts else None
            if whole and goes(whole):
                term = whole
                break
        cut: list[Path] = []
        for path, sort, old in list(term.places(generator.root))[1:]:
            if old.size() > 2 and not any(path[: len(above)] == above for above in cut):
                smaller = term.put(path, self.grow(sort, 0))
                if goes(smaller):
                    term = smaller
                    cut.append(path)
        return term

    def grow(self, sort: Sort, depth: float, liked: bool = True) -> Term:
        form = self.generator.choose(sort, depth, self.dice, self.liked if liked else ())
        parts: list[Term] = []
        for wanted in form.parts:
            twins = [part for part in parts if self.fits(part, wanted)]
            repeats = twins and not self.dice(5)
            parts.append(twins[-1] if repeats else self.grow(wanted, depth - form.depth, liked))
        return Term(form, tuple(parts), form.data and form.data.draw(self.dice, self.hints))

    def fits(self, term: Term, sort: Sort) -> bool:
        return term.form in self.generator.members[sort]

    def vary(self, term: Term) -> Term:
        dice, generator = self.dice, self.generator
        places = list(term.places(generator.root))
        literals = [place for place in places if place[2].form.data]
        nearby = [near for _, _, each in literals for near in neighbours(each.value)]
        self.hints = nearby if dice(2) else self.clues.constants
        move = pick(dice, _MOVES)
        # A mere wrapper, such as the function around an expression, is only ever retyped.
        open_ = [place for place in places if place[2].form.depth]
        ops = [place for place in open_ if place[2].form.variant is not None]
        path, sort, old = pick(dice, {"value": literals, "variant": ops}.get(move) or open_)
        match move:
            case "variant" if ops:  # the same op, with another predicate or other operand types
                forms = self.alike(old.form, sort) or self.kin(old.form, sort)
                new = self.recast(old, pick(dice, forms))
            case "value" if old.form.data:
                new = old._replace(value=old.form.data.draw(dice, self.hints))
            case "value" | "repeat":  # a repeat of another subterm, as in x - x
                new = pick(dice, [each for _, _, each in places if self.fits(each, sort)])
            case "leaf" if old.form.data:  # a variable for a constant, or the reverse
                new = self.grow(sort, 0, liked=False)
            case "retype":  # the whole input, in other types
                path, old = (), term
                new = self.recast(old, pick(dice, self.kin(old.form, generator.root)))
            case "reform":  # another form around the same parts
                kin = self.kin(old.form, sort)
                other = generator.choose(sort, len(old.parts), dice, self.liked)
                new = self.recast(old, pick(dice, kin) if len(kin) > 1 and dice(2) else other)
            case _:
                new = self.grow(sort, pick(dice, (0, 1, 1, 2)), liked=dice(4) > 0)
                inner = [at for at, wanted, _ in new.places(sort) if at and self.fits(old, wanted)]
                if move == "wrap" and inner:  # a new context for it
                    new = new.put(pick(dice, inner), old)
        return replace_all(generator, term, old, new) if dice(2) else term.put(path, new)

    def recast(self, term: Term, form: Form) -> Term:
        """A term of `form` that is as much like `term` as can be."""
        if form.data:
            value = form.data.admit(term.value)
            return Term(form, (), form.data.draw(self.dice, self.hints) if value is None else value)
        parts: list[Term] = []
        for old, sort in zip(term.parts, form.parts):
            kin = [each for each in self.kin(old.form, sort) if each.variant == old.form.variant]
            twins = [new for was, new in zip(term.parts, parts) if was.same(old)]
            if twins and self.fits(twins[0], sort):
                parts.append(twins[0])
            elif self.fits(old, sort):
                parts.append(old)
            else:
                parts.append(self.recast(old, pick(self.dice, kin)) if kin else self.grow(sort, 0))
        parts += [self.grow(sort, 1) for sort in form.parts[len(parts) :]]
        return Term(form, tuple(parts))


def replace_all(generator: Generator, term: Term, old: Term, new: Term) -> Term:
    """Change each occurrence of `old` together, so that what was repeated still is."""
    for path, sort, each in list(term.places(generator.root)):
        if each.same(old) and new.form in generator.members[sort]:
            term = term.put(path, new)
    return term
