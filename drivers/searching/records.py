"""What a search reports."""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from ...ir import StrategyFailed
from ...strategies import Strategy

Status: TypeAlias = Literal[
    "kept", "pruned", "duplicate", "failed", "raised", "diverged", "crashed"
]

SHOWN = 5


@frozen
class Candidate:
    """One alternative, tried after one prefix.

    Its `status` is one of these:

    - "kept": it went on to the next stage, or finished.
    - "pruned": it fell outside the beam.
    - "duplicate": it reached the same program as an earlier one.
    - "failed": it gave a `Failure`, or its cost was a `Failure` or NaN.
    - "raised": a rule, `key` or `cost` raised an exception.
    - "diverged": it raised `Diverged`.
    - "crashed": the executor lost it twice, because its worker died or it could not be pickled.

    A place where `each_place` found no match is no candidate.
    """

    strategy: Strategy
    """All the steps from the input."""
    stage: int
    """From 0."""
    status: Status
    cost: float | None = None
    reason: str = ""

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", cost {self.cost}"
        return f"{self.strategy}: {self.status}{cost}{self.reason and f' ({self.reason})'}"


@frozen(eq=False, repr=False)
class SearchResult:
    """It is falsy if no candidate got through, and then asking for the best raises."""

    candidates: tuple[Candidate, ...]
    """Stage by stage, in the order of their alternatives."""
    ranking: tuple[Candidate, ...]
    """The distinct programs that got through every stage, cheapest first."""
    _program: Any = field(default=None)

    def __bool__(self) -> bool:
        return bool(self.ranking)

    @property
    def program(self) -> Any:
        """The cheapest program: a bare tree, or the outermost op."""
        self._best()
        return self._program

    @property
    def strategy(self) -> Strategy:
        """What makes `program` of the input."""
        return self._best().strategy

    @property
    def cost(self) -> float:
        cost = self._best().cost
        assert cost is not None
        return cost

    def _best(self) -> Candidate:
        if not self:
            raise StrategyFailed(str(self))
        return self.ranking[0]

    def _tally(self) -> str:
        counts = Counter(each.status for each in self.candidates)
        return ", ".join(f"{n} {status}" for status, n in sorted(counts.items())) or "none"

    def __str__(self) -> str:
        if self:
            return f"best: {self.strategy}\ncost: {self.cost}\ncandidates: {self._tally()}"
        lost = [each for each in self.candidates if each.reason and each.status != "duplicate"]
        lines = [f"no candidate got through every stage (candidates: {self._tally()})"]
        return "\n  ".join([*lines, *(str(each).replace("\n", "\n    ") for each in lost[-SHOWN:])])

    def __repr__(self) -> str:
        best = f"{self.strategy} costs {self.cost}" if self else "nothing found"
        return f"<SearchResult: {best}; candidates: {self._tally()}>"


@frozen
class SearchProgress:
    """How far the rewriting, or the costing, of one stage has got."""

    stage: int
    """From 0."""
    stages: int
    activity: Literal["rewriting", "costing"]
    done: int
    total: int
