"""Running jobs on an executor whose workers may die."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from typing import Any
from uuid import uuid4

from .jobs import Rejection, attempt

Job = Callable[[], Any]


class Workers:
    """A given executor is left open. One from a factory is replaced if it breaks, then closed."""

    def __init__(self, source: Executor | Callable[[], Executor] | None) -> None:
        if not (source is None or isinstance(source, Executor) or callable(source)):
            hint = ": pass its get_executor()" if hasattr(source, "get_executor") else ""
            raise TypeError(
                "executor is a concurrent.futures.Executor or a function that makes one, "
                f"not a {type(source).__name__}{hint}"
            )
        self.executor = source if isinstance(source, Executor) else None
        self.make = None if isinstance(source, Executor) else source

    def close(self) -> None:
        if self.make is not None and self.executor is not None:
            self.executor.shutdown()
            self.executor = None

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        """Yield the index and the outcome of each job, as it finishes."""
        if self.executor is None and self.make is None:
            yield from enumerate(map(attempt, jobs))
            return
        lost = []
        for index, future in self._run_batch(jobs):
            if _error(future) is None:
                yield index, future.result()
            else:
                lost.append(index)
        # When a worker dies, other jobs fail with it, so retry each lost job once, on its own.
        for index in sorted(lost):
            [(_, future)] = self._run_batch([jobs[index]])
            error = _error(future)
            yield index, future.result() if error is None else Rejection.of("crashed", error)

    def _run_batch(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Future[Any]]]:
        if self.executor is None and self.make is not None:
            self.executor = self.make()
        futures: dict[Future[Any], int] = {}
        try:
            for index, job in enumerate(jobs):
                futures[self._submit(job)] = index
            for future in as_completed(futures):
                yield futures[future], future
        finally:
            for future in futures:
                if not future.done():
                    future.cancel()
        if any(isinstance(_error(future), BrokenExecutor) for future in futures):
            self.close()

    def _submit(self, job: Job) -> Future[Any]:
        assert self.executor is not None
        try:
            return self.executor.submit(attempt, job, uuid4().hex)
        except Exception as error:
            refused: Future[Any] = Future()
            refused.set_exception(error)
            return refused


def _error(future: Future[Any]) -> BaseException | None:
    return RuntimeError("the job was cancelled") if future.cancelled() else future.exception()
