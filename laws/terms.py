"""Terms: the common representation for generating, mutating and shrinking all inputs.

A term is a derivation in a grammar. Any term whose parts have the right sorts represents a valid
tree, MLIR module or strategy, so nothing needs to be filtered out.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from attrs import field, frozen

T = TypeVar("T")

Sort: TypeAlias = Hashable
Path: TypeAlias = tuple[int, ...]
Rand: TypeAlias = Callable[[int], int]
"""Returns a random number below its argument. 0 always selects the simplest choice."""


def pick(rand: Rand, options: Sequence[T]) -> T:
    return options[rand(len(options))]


@frozen(eq=False)
class Domain:
    """The values that a literal can take."""

    common: Sequence[Any]
    """The most common values, simplest first."""
    coerce: Callable[[Any], Any] = lambda value: None
    """Converts a value, such as a constant in a rule, to this domain, or returns None."""
    arbitrary: Callable[[Rand], Any] | None = None
    _ranks: dict[str, int] = field(init=False)

    @_ranks.default
    def _number(self) -> dict[str, int]:
        numbers = [(i, v) for i, v in enumerate(self.common) if isinstance(v, int | float)]
        return {repr(value): rank for rank, value in reversed(numbers)}

    def draw(self, rand: Rand, hints: Sequence[Any] = ()) -> Any:
        mode = rand(8)
        if mode >= 6 and hints and (hinted := self.coerce(pick(rand, hints))) is not None:
            return hinted
        if mode == 5 and self.arbitrary:
            return self.arbitrary(rand)
        # The simplest values are chosen more often, so that values repeat.
        return pick(rand, self.common[:4] if mode in (1, 2) else self.common)

    def rank(self, value: Any) -> int:
        """A measure of complexity: 0 for the simplest value."""
        if type(value) is int and self.arbitrary:
            return 2 * abs(value) + (value < 0)
        if isinstance(value, int | float):
            return self._ranks.get(repr(value), len(self.common))
        return next((i for i, each in enumerate(self.common) if each is value), len(self.common))

    def simpler(self, value: Any) -> list[Any]:
        options = list(self.common[:40])
        if type(value) is int:
            steps = [value >> shift for shift in range(1, value.bit_length() + 1)]
            near = map(self.coerce, [-value, *(value - step for step in steps)])
            options += [each for each in near if each is not None]
        rank = self.rank(value)
        return sorted((each for each in options if self.rank(each) < rank), key=self.rank)


@frozen(eq=False)
class Form:
    """A syntactic form, or production: a term made of `parts`, or a literal from `domain`."""

    name: str
    parts: tuple[Sort, ...] = ()
    payload: Any = None
    """What the generator needs to build the input, such as a constructor."""
    domain: Domain | None = None
    variant: Hashable = None
    """Forms with the same name and variant differ only in their sorts."""
    depth: float = 1
    """How much of the generator's depth limit it uses."""
    weight: int = 1
    """How often it is chosen, relative to the other forms of the same name."""


class Term(NamedTuple):
    form: Form
    parts: tuple[Term, ...] = ()
    value: Any = None

    def subterms(self, sort: Sort, path: Path = ()) -> Iterator[tuple[Path, Sort, Term]]:
        """Yield the path, the expected sort and the term of each subterm, parents first."""
        yield path, sort, self
        for index, part in enumerate(self.parts):
            yield from part.subterms(self.form.parts[index], (*path, index))

    def replace(self, path: Path, new: Term) -> Term:
        if not path:
            return new
        parts = list(self.parts)
        parts[path[0]] = parts[path[0]].replace(path[1:], new)
        return self._replace(parts=tuple(parts))

    def same(self, other: Term) -> bool:
        mine, theirs = self.value, other.value
        return (
            self.form is other.form
            and (mine is theirs or (type(mine) in (int, float) and repr(mine) == repr(theirs)))
            and all(map(Term.same, self.parts, other.parts))
        )

    def size(self) -> int:
        return 1 + sum(part.size() for part in self.parts)
