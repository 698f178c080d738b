"""`Generator`: a grammar of terms, which is also a Hypothesis strategy."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from math import inf
from typing import Any, TypeAlias

import hypothesis
from hypothesis import strategies as st

from ..ir import Handle
from ..ir.core.scalars import from_numpy
from ..listeners.diff.source import source_text
from .reports import show
from .terms import Domain, Form, Rand, Sort, Term, pick

Inputs: TypeAlias = "st.SearchStrategy[Any] | Iterable[Any]"
"""A generator from this package, any other Hypothesis strategy, or a list of examples."""

_Families: TypeAlias = list[list[Form]]
"""Forms grouped by name, so that an op with many signatures is not chosen more often."""


def _evaluate(term: Term) -> Any:
    if term.form.domain:
        return term.value
    return term.form.payload(*map(_evaluate, term.parts))


class Generator(st.SearchStrategy[Any]):
    """Generates inputs for `@given` and for the checks, which can also mutate and shrink them."""

    def __init__(
        self,
        title: str,
        root: Sort,
        forms: Mapping[Sort, Sequence[Form]],
        depth: int,
        build: Callable[[Term], Any] = _evaluate,
    ) -> None:
        super().__init__()
        if not isinstance(depth := from_numpy(depth), int) or not 0 <= depth <= 12:
            raise ValueError(f"depth must be an integer from 0 to 12, not {depth!r}")
        self.title, self.root, self.depth, self.build = title, root, depth, build
        self.listed: list[Term] = []
        """Inputs that a check must try, even if there are more of them than `cases`."""
        heights, finite = _heights(forms, min), _heights(forms, max)
        self.forms: dict[Sort, list[Form]] = {}
        self.leaves: dict[Sort, _Families] = {}
        self.inner: dict[Sort, _Families] = {}
        for sort, options in forms.items():
            if heights[sort] == inf:
                raise TypeError(f"{title} has no finite value: every {sort} needs another")
            ordered = self.forms[sort] = sorted(options, key=lambda form: _height(form, heights))
            leaves = [
                form
                for form in ordered
                if _height(form, finite) < inf or _height(form, heights) == heights[sort]
            ]
            self.leaves[sort] = _families(leaves)
            self.inner[sort] = _families([f for f in ordered if f not in leaves] or leaves)
        self.members = {sort: frozenset(options) for sort, options in self.forms.items()}

    def choose(self, sort: Sort, depth: float, rand: Rand, preferred: Collection[str] = ()) -> Form:
        families = (self.inner if rand(4) and depth > 0 else self.leaves)[sort]
        if preferred and rand(3):
            families = [family for family in families if family[0].name in preferred] or families
        return pick(rand, pick(rand, families))

    def smallest(self, form: Form) -> Term:
        parts = tuple(self.smallest(self.forms[sort][0]) for sort in form.parts)
        return Term(form, parts, form.domain.common[0] if form.domain else None)

    def as_root(self, term: Term) -> Term | None:
        """Turn a subterm into a whole input, wrapping it if needed. Return None if impossible."""
        if term.form in self.members[self.root]:
            return term
        for form in self.forms[self.root]:
            if len(form.parts) == 1 and term.form in self.members[form.parts[0]]:
                return Term(form, (term,))
        return None

    def do_draw(self, data: Any) -> Any:
        return self.build(data.draw(_Terms(self, self.root, self.depth)))

    def __repr__(self) -> str:
        return self.title


class _Terms(st.SearchStrategy[Term]):
    """Draws each subterm separately, so that Hypothesis can shrink a term to one of its parts."""

    def __init__(self, generator: Generator, sort: Sort, depth: float) -> None:
        super().__init__()
        self.generator, self.sort, self.depth = generator, sort, depth

    def do_draw(self, data: Any) -> Term:
        def rand(sides: int) -> int:
            return data.draw(st.integers(0, sides - 1)) if sides > 1 else 0

        form = self.generator.choose(self.sort, self.depth, rand)
        below = [_Terms(self.generator, sort, self.depth - form.depth) for sort in form.parts]
        return Term(form, tuple(map(data.draw, below)), form.domain and form.domain.draw(rand))


def as_generator(inputs: Inputs, seed: int) -> Generator:
    if isinstance(inputs, Generator):
        return inputs
    values = examples(inputs, 500, seed)
    given = Form("example", domain=Domain(values))
    generator = Generator("the given inputs", "example", {"example": [given]}, 0)
    if not isinstance(inputs, st.SearchStrategy):
        generator.listed = [Term(given, (), value) for value in values]
    return generator


def examples(source: Inputs, count: int = 100, seed: int = 0) -> list[Any]:
    """Return `source` as a list, or a sample of a Hypothesis strategy sorted shortest first."""
    if not isinstance(source, st.SearchStrategy):
        if isinstance(source, str) or not isinstance(source, Iterable):
            raise TypeError(
                "expected a generator such as trees(...) or programs(), a Hypothesis strategy or "
                f"a list of examples, not {source!r}"
            )
        if not (listed := list(source)):
            raise ValueError("the list of examples is empty")
        return listed
    found: list[Any] = []

    @hypothesis.seed(from_numpy(seed))
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(source)
    def sample(value: Any) -> None:
        found.append(value)

    sample()
    return sorted(
        found, key=lambda x: len(show(x) if isinstance(x, Handle) else source_text(x) or str(x))
    )


def _families(forms: Iterable[Form]) -> _Families:
    found: dict[str, list[Form]] = {}
    for form in forms:
        found.setdefault(form.name, []).extend([form] * form.weight)
    return list(found.values())


def _height(form: Form, heights: Mapping[Sort, float]) -> float:
    return 1 + max((heights[sort] for sort in form.parts), default=0)


def _heights(forms: Mapping[Sort, Sequence[Form]], best: Callable[..., float]) -> dict[Sort, float]:
    """Return the height of each sort's shortest term (with `min`) or tallest term (with `max`)."""
    heights = dict.fromkeys(forms, inf)
    while True:
        found = {s: best((_height(f, heights) for f in forms[s]), default=inf) for s in forms}
        if found == heights:
            return heights
        heights = found
