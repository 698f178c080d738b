"""Exhaustive search and beam search over stages of alternatives."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from typing import Any, Literal

from attrs import Factory, define, evolve

from ...ir import Failure, Handle
from ...ir.core.isolation import checked_timeout
from ...ir.core.scalars import from_numpy
from ...strategies import Strategy
from ...strategies.search import as_handle
from .alternatives import EachPlace, Stage, expand, flatten
from .dedup import Deduplicator
from .display import ProgressCallback, progress_callback
from .jobs import CostJob, IsolatedJob, Rejection, RewriteJob
from .records import Candidate, SearchProgress, SearchResult
from .transport import PortableHandle
from .workers import Job, Workers


def search(
    program: Any,
    stages: Iterable[Stage],
    cost: Callable[[Any], float | Failure],
    *,
    beam: int | None = None,
    key: Callable[[Any], Hashable] | None = None,
    executor: Executor | Callable[[], Executor] | None = None,
    progress: bool | ProgressCallback = True,
    max_steps: int | None = None,
    timeout: float | None = None,
) -> SearchResult:
    """Choose one alternative from each stage, in order, to find the result of lowest `cost`.

    Each prefix of choices is applied once. Of results that are `equivalent`, or have the same
    `key`, only the first is kept. With `beam`, every stage is costed and only that many results
    continue. `cost` and `key` receive a whole program, of any IR. Earlier alternatives win ties.

    A key must be hashable, and neither `cost` nor `key` should depend on labels. Before the last
    stage, two results are duplicates only if their places and labels match too.

    Programs are sent to an `executor` with their labels, but without their history. No rewriting
    runs while a stage is costed. Dask accepts lambdas, and rules defined in a script or a notebook,
    but `register_tree` calls and dialects must be in a module that its workers import.

    With a `timeout`, each rewriting and each cost runs in a fork, of this process or of a worker,
    for at most that many seconds. A candidate that hangs or crashes then loses only itself.
    Programs must pickle, and side effects on Python's objects are lost. Without one, if a candidate
    kills its process, the outcome depends on the executor:

    - With no executor, or with threads, the search ends.
    - A process pool breaks. That candidate and all unfinished ones are marked "crashed".
    - With a function that creates a pool, or once Dask stops retrying, only that one is "crashed".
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
    if beam is not None and (type(beam := from_numpy(beam)) is not int or beam < 1):
        raise ValueError(f"beam is a count from 1, or None to try everything, not {beam!r}")
    timeout = checked_timeout(timeout)

    with closing(Workers(executor)) as workers, progress_callback(progress) as report:
        run = _Search(len(choices), workers, report, key, max_steps, timeout)
        frontier: dict[int, Handle] = {_INPUT: as_handle(program)}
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
    """One search. A frontier maps candidate numbers, which index `records`, to their results."""

    stages: int
    workers: Workers
    report: ProgressCallback
    key: Callable[[Any], Hashable] | None
    max_steps: int | None
    timeout: float | None
    stage: int = 0
    records: list[Candidate] = Factory(list)

    @property
    def is_last(self) -> bool:
        return self.stage == self.stages - 1

    def advance(
        self, frontier: dict[int, Handle], stage: list[Strategy | EachPlace]
    ) -> dict[int, Handle]:
        """Apply each alternative to each result in `frontier`, and return the distinct results."""
        new_job = partial(RewriteJob, key=self.key, max_steps=self.max_steps)
        tries = [
            (prefix, new_job(PortableHandle(here), step, is_speculative))
            for prefix, here in frontier.items()
            for step, is_speculative in expand(stage, here)
        ]
        seen, reached = Deduplicator(is_keyed=self.key is not None, is_last=self.is_last), {}
        for (prefix, job), outcome in zip(tries, self._run("rewriting", [j for _, j in tries])):
            if outcome is None:
                continue
            number, step = len(self.records), job.strategy
            whole = step if prefix == _INPUT else self.records[prefix].strategy >> step
            self.records.append(Candidate(whole, self.stage, "kept"))
            if isinstance(outcome, Rejection):
                self._reject(number, outcome)
            elif duplicate := self._dedup(seen, *outcome):
                self._reject(number, duplicate)
            else:
                reached[number] = outcome[0].handle
        return reached

    def rank(self, frontier: dict[int, Handle], cost: Callable[[Any], Any]) -> dict[int, Handle]:
        """Cost the candidates, and return those that have a cost, cheapest first."""
        jobs = [CostJob(PortableHandle(here), cost) for here in frontier.values()]
        costs = {}
        for number, outcome in zip(frontier, self._run("costing", jobs)):
            if isinstance(outcome, Rejection):
                self._reject(number, outcome)
            else:
                costs[number] = outcome
                self.records[number] = evolve(self.records[number], cost=outcome)
        return {number: frontier[number] for number in sorted(costs, key=costs.__getitem__)}

    def prune(self, ranked: dict[int, Handle], width: int) -> dict[int, Handle]:
        """Keep the `width` best candidates, restored to the order of their alternatives."""
        numbers = list(ranked)
        for number in numbers[width:]:
            self._reject(number, Rejection("pruned", ""))
        return {number: ranked[number] for number in sorted(numbers[:width])}

    def _dedup(self, seen: Deduplicator, result: PortableHandle, key: Hashable) -> Rejection | None:
        """Reject the latest candidate if an earlier one reached the same result."""
        number = len(self.records) - 1
        try:
            first = seen.first(result.handle, key, number)
        except Exception as error:  # raised by a user's `__eq__` or `__hash__`
            return Rejection.of("raised", error)
        if first == number:
            return None
        return Rejection("duplicate", f"the same as {self.records[first].strategy}")

    def _reject(self, number: int, why: Rejection) -> None:
        self.records[number] = evolve(self.records[number], status=why.status, reason=why.reason)

    def _run(self, activity: Literal["rewriting", "costing"], jobs: Sequence[Job]) -> list[Any]:
        """Run the jobs. The outcomes are in job order, so the result does not depend on timing."""
        if self.timeout is not None:
            jobs = [IsolatedJob(job, self.timeout) for job in jobs]
        outcomes: list[Any] = [None] * len(jobs)
        self.report(SearchProgress(self.stage, self.stages, activity, 0, len(jobs)))
        for done, (index, outcome) in enumerate(self.workers.run(jobs), 1):
            outcomes[index] = outcome
            self.report(SearchProgress(self.stage, self.stages, activity, done, len(jobs)))
        return outcomes
