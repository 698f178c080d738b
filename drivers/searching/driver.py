"""Exhaustive and beam search, a stage at a time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Any, Literal

from attrs import Factory, define, evolve

from ...ir import Failure, Handle
from ...strategies import Strategy
from ...strategies.search import _start
from .alternatives import EachPlace, Stage, flatten, moves
from .dedup import Seen
from .display import Report, reporting
from .jobs import Costing, Mishap, Rewriting
from .records import Candidate, SearchProgress, SearchResult
from .transport import Parcel
from .workers import Job, Workers


def search(
    program: Any,
    stages: Iterable[Stage],
    cost: Callable[[Any], float | Failure],
    *,
    beam: int | None = None,
    key: Callable[[Any], Hashable] | None = None,
    executor: Executor | Callable[[], Executor] | None = None,
    progress: bool | Report = True,
    max_steps: int | None = None,
) -> SearchResult:
    """Take one alternative from each stage in turn, and find the result of least `cost`.

    Each prefix is applied once, and of programs that are `equivalent`, or have the same `key`,
    only the first goes on. With `beam`, every stage is costed and only so many go on. `cost` and
    `key` are given a whole program. Ties go to the earlier alternatives.

    A key must be hashable, and neither `cost` nor `key` should depend on labels. Before the last
    stage, two results are the same only if their places and labels agree too.

    Programs travel to an `executor` with their labels, but without their history. No rewriting runs
    while a stage is costed. Dask takes lambdas, and rules from a script or a notebook, but
    `register_tree` calls and dialects belong in a module that its workers import. What comes of a
    candidate that kills its process depends on the executor:

    - With none, or with threads, the search ends.
    - A process pool breaks. That candidate and the remaining jobs are "crashed", and finished ones
      stand.
    - With a function that makes a pool, or with Dask once it gives up, only that candidate is
      "crashed".
    """
    if isinstance(stages, Strategy) or not isinstance(stages, Iterable):
        raise TypeError(f"search takes a list of stages, not {stages!r}")
    choices = [flatten(stage) for stage in stages]
    if not choices:
        raise ValueError("search needs at least one stage")
    if [] in choices:
        raise ValueError(f"stages[{choices.index([])}] has no alternatives")
    for name, function in ("cost", cost), ("key", id if key is None else key):
        if not callable(function):
            raise TypeError(f"{name} is a function of a program, not {function!r}")
    if beam is not None and (type(beam) is not int or beam < 1):
        raise ValueError(f"beam is a count from 1, or None to try everything, not {beam!r}")

    with closing(Workers(executor)) as workers, reporting(progress) as report:
        run = _Search(len(choices), workers, report, key, max_steps)
        frontier: dict[int, Handle] = {_INPUT: _start(program)}
        for run.stage, stage in enumerate(choices):
            frontier = run.advance(frontier, stage)
            if run.is_last:
                frontier = run.rank(frontier, cost)
            elif beam is not None:
                frontier = run.prune(run.rank(frontier, cost), beam)
    ranking = tuple(run.records[number] for number in frontier)
    best = next((here.root for here in frontier.values()), None)
    return SearchResult(tuple(run.records), ranking, best)


_INPUT = -1


@define
class _Search:
    """A frontier maps the numbers of candidates, which index `records`, to their results."""

    stages: int
    workers: Workers
    report: Report
    key: Callable[[Any], Hashable] | None
    max_steps: int | None
    stage: int = 0
    records: list[Candidate] = Factory(list)

    @property
    def is_last(self) -> bool:
        return self.stage == self.stages - 1

    def advance(
        self, frontier: dict[int, Handle], stage: list[Strategy | EachPlace]
    ) -> dict[int, Handle]:
        """The distinct results of each alternative after each prefix."""
        tries = [
            (prefix, Rewriting(Parcel(here), step, self.key, self.max_steps, is_guess))
            for prefix, here in frontier.items()
            for step, is_guess in moves(stage, here)
        ]
        seen, reached = Seen(is_keyed=self.key is not None, is_last=self.is_last), {}
        for (prefix, job), outcome in zip(tries, self._run("rewriting", [j for _, j in tries])):
            if outcome is None:
                continue
            number, step = len(self.records), job.strategy
            whole = step if prefix == _INPUT else self.records[prefix].strategy >> step
            self.records.append(Candidate(whole, self.stage, "kept"))
            if mishap := outcome if isinstance(outcome, Mishap) else self._sift(seen, *outcome):
                self._drop(number, mishap)
            else:
                reached[number] = outcome[0].handle
        return reached

    def rank(self, frontier: dict[int, Handle], cost: Callable[[Any], Any]) -> dict[int, Handle]:
        """Those that have a cost, cheapest first."""
        jobs = [Costing(Parcel(here), cost) for here in frontier.values()]
        costs = {}
        for number, outcome in zip(frontier, self._run("costing", jobs)):
            if isinstance(outcome, Mishap):
                self._drop(number, outcome)
            else:
                costs[number] = outcome
                self.records[number] = evolve(self.records[number], cost=outcome)
        return {number: frontier[number] for number in sorted(costs, key=costs.__getitem__)}

    def prune(self, ranked: dict[int, Handle], width: int) -> dict[int, Handle]:
        """The first few, back in the order of their alternatives."""
        numbers = list(ranked)
        for number in numbers[width:]:
            self._drop(number, Mishap("pruned", ""))
        return {number: ranked[number] for number in sorted(numbers[:width])}

    def _sift(self, seen: Seen, result: Parcel, key: Hashable) -> Mishap | None:
        """Why the latest candidate need go no further, if there is a reason."""
        number = len(self.records) - 1
        try:
            first = seen.first(result.handle, key, number)
        except Exception as error:  # keys, and the data in trees, compare as their classes say
            return Mishap.of("raised", error)
        if first == number:
            return None
        return Mishap("duplicate", f"the same as {self.records[first].strategy}")

    def _drop(self, number: int, why: Mishap) -> None:
        self.records[number] = evolve(self.records[number], status=why.status, reason=why.reason)

    def _run(self, activity: Literal["rewriting", "costing"], jobs: Sequence[Job]) -> list[Any]:
        """The outcomes in the order of the jobs, so that nothing depends on which ended first."""
        outcomes: list[Any] = [None] * len(jobs)
        self.report(SearchProgress(self.stage, self.stages, activity, 0, len(jobs)))
        for done, (index, outcome) in enumerate(self.workers.run(jobs), 1):
            outcomes[index] = outcome
            self.report(SearchProgress(self.stage, self.stages, activity, done, len(jobs)))
        return outcomes
