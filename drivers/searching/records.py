"""The results and progress reports of a search."""

from __future__ import annotations

from collections import Counter
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from ...ir import StrategyFailed
from ...strategies import Strategy

Status: TypeAlias = Literal[
    "kept", "pruned", "duplicate", "failed", "raised", "diverged", "crashed", "timed out"
]

_MAX_SHOWN = 5


@frozen
class Candidate:
    """One alternative of a stage, applied to one result of the stages before it.

    Its `status` is one of these:

    - "kept": it continued to the next stage, or passed the last.
    - "pruned": it fell outside the beam.
    - "duplicate": it reached the same program as an earlier one.
    - "failed": it returned a `Failure`, or its cost was a `Failure` or NaN.
    - "raised": a rule, `key` or `cost` raised an exception.
    - "diverged": it raised `Diverged`.
    - "crashed": its process died, or it could not be pickled. An executor tries it twice.
    - "timed out": its rewriting or its cost took longer than `timeout`.

    A place where `each_place` found no match is not a candidate.
    """

    strategy: Strategy
    """The sequence of all its steps, starting from the input."""
    stage: int
    """Counted from 0."""
    status: Status
    cost: float | None = None
    reason: str = ""

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", cost {self.cost}"
        return f"{self.strategy}: {self.status}{cost}{self.reason and f' ({self.reason})'}"


@frozen(eq=False, repr=False)
class SearchResult:
    """The outcome of `search`. If no candidate passed, it is falsy and reading the best raises."""

    candidates: tuple[Candidate, ...]
    """Every candidate, by stage and then in the order of the alternatives."""
    ranking: tuple[Candidate, ...]
    """The distinct programs that passed every stage, cheapest first."""
    _program: Any = field(default=None)

    def __bool__(self) -> bool:
        return bool(self.ranking)

    @property
    def program(self) -> Any:
        """The cheapest program, as the `root` of its handle: a tree, or the outermost op."""
        self._best()
        return self._program

    @property
    def strategy(self) -> Strategy:
        """The strategy that rewrites the input to `program`."""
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

    def _status_counts(self) -> str:
        counts = Counter(each.status for each in self.candidates)
        return ", ".join(f"{n} {status}" for status, n in sorted(counts.items())) or "none"

    def __str__(self) -> str:
        if self:
            return f"best: {self.strategy}\ncost: {self.cost}\ncandidates: {self._status_counts()}"
        lost = [each for each in self.candidates if each.reason and each.status != "duplicate"]
        lines = [f"no candidate got through every stage (candidates: {self._status_counts()})"]
        lines += (str(each).replace("\n", "\n    ") for each in lost[-_MAX_SHOWN:])
        return "\n  ".join(lines)

    def __repr__(self) -> str:
        best = f"{self.strategy} costs {self.cost}" if self else "nothing found"
        return f"<SearchResult: {best}; candidates: {self._status_counts()}>"


@frozen
class SearchProgress:
    """How many of one stage's rewriting jobs, or costing jobs, are done."""

    stage: int
    """Counted from 0."""
    stages: int
    activity: Literal["rewriting", "costing"]
    done: int
    total: int
