"""Terms: the one shape in which trees, SSA programs and strategies are grown, varied and shrunk.

Any term whose parts are of the right sorts stands for a valid input, so no step needs a filter.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from attrs import field, frozen

T = TypeVar("T")

Sort: TypeAlias = Hashable
Path: TypeAlias = tuple[int, ...]
Dice: TypeAlias = Callable[[int], int]
"""Gives a number below its argument. 0 always leads to the simplest outcome."""


def pick(dice: Dice, options: Sequence[T]) -> T:
    return options[dice(len(options))]


@frozen(eq=False)
class Data:
    """The values of a literal."""

    usual: Sequence[Any]
    """Simplest first."""
    admit: Callable[[Any], Any] = lambda value: None
    """A value from elsewhere as one of these, or None."""
    wild: Callable[[Dice], Any] | None = None
    _ranks: dict[str, int] = field(init=False)

    @_ranks.default
    def _number(self) -> dict[str, int]:
        numbers = [(i, v) for i, v in enumerate(self.usual) if isinstance(v, int | float)]
        return {repr(value): rank for rank, value in reversed(numbers)}

    def draw(self, dice: Dice, hints: Sequence[Any] = ()) -> Any:
        mode = dice(8)
        if mode >= 6 and hints and (hinted := self.admit(pick(dice, hints))) is not None:
            return hinted
        if mode == 5 and self.wild:
            return self.wild(dice)
        # The few simplest come up often, so that values repeat.
        return pick(dice, self.usual[:4] if mode in (1, 2) else self.usual)

    def rank(self, value: Any) -> int:
        """How far from the simplest a value is."""
        if type(value) is int and self.wild:
            return 2 * abs(value) + (value < 0)
        if isinstance(value, int | float):
            return self._ranks.get(repr(value), len(self.usual))
        return next((i for i, each in enumerate(self.usual) if each is value), len(self.usual))

    def simpler(self, value: Any) -> list[Any]:
        options = list(self.usual[:40])
        if type(value) is int:
            steps = [value >> shift for shift in range(1, value.bit_length() + 1)]
            near = map(self.admit, [-value, *(value - step for step in steps)])
            options += [each for each in near if each is not None]
        rank = self.rank(value)
        return sorted((each for each in options if self.rank(each) < rank), key=self.rank)


@frozen(eq=False)
class Form:
    """One way to make a term: out of `parts`, or as a literal of `data`."""

    name: str
    parts: tuple[Sort, ...] = ()
    meaning: Any = None
    """What its generator needs in order to build it."""
    data: Data | None = None
    variant: Hashable = None
    """Forms of one name and variant differ only in their sorts."""
    depth: float = 1
    """How much of the allowed depth it uses."""


class Term(NamedTuple):
    form: Form
    parts: tuple[Term, ...] = ()
    value: Any = None

    def places(self, sort: Sort, path: Path = ()) -> Iterator[tuple[Path, Sort, Term]]:
        """Each subterm, parents first, with the sort that its place asks for."""
        yield path, sort, self
        for index, part in enumerate(self.parts):
            yield from part.places(self.form.parts[index], (*path, index))

    def put(self, path: Path, new: Term) -> Term:
        if not path:
            return new
        parts = list(self.parts)
        parts[path[0]] = parts[path[0]].put(path[1:], new)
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
