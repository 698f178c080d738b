"""The work for one candidate, which may run in another process."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable
from math import isnan
from traceback import format_exception_only
from typing import Any, SupportsFloat

from attrs import frozen

from ...ir import Failure
from ...ir.core.isolation import Crashed, TimedOut, isolated
from ...ir.core.scalars import from_numpy
from ...strategies import Diverged, Strategy
from .records import Status
from .transport import PortableHandle


@frozen
class Rejection:
    """Why a candidate was dropped. The reason is text, since not every exception can be pickled."""

    status: Status
    reason: str

    @staticmethod
    def of(status: Status, error: BaseException) -> Rejection:
        return Rejection(status, "".join(format_exception_only(error)).strip())


@frozen(eq=False)
class RewriteJob:
    start: PortableHandle
    strategy: Strategy
    is_speculative: bool
    key: Callable[[Any], Hashable] | None
    max_steps: int | None

    def __call__(self) -> tuple[PortableHandle, Hashable] | Rejection | None:
        result = self.strategy(self.start.handle, max_steps=self.max_steps)
        if isinstance(result, Failure):
            return None if self.is_speculative else Rejection("failed", result.reason)
        return PortableHandle(result), None if self.key is None else self.key(result.root)


@frozen(eq=False)
class CostJob:
    program: PortableHandle
    cost: Callable[[Any], Any]

    def __call__(self) -> float | Rejection:
        cost = from_numpy(self.cost(self.program.handle.root))
        gc.collect(0)  # collections are rare in a strategy, and a cycle may hold large arrays
        if isinstance(cost, Failure):
            return Rejection("failed", cost.reason)
        if not isinstance(cost, SupportsFloat):
            raise TypeError(f"a cost is a number or a Failure, not a {type(cost).__name__}")
        if isinstance(cost, int):
            return cost
        return Rejection("failed", "its cost is NaN") if isnan(cost) else float(cost)


@frozen(eq=False)
class IsolatedJob:
    """A job that runs in a fork of the process that calls it."""

    job: Callable[[], Any]
    timeout: float

    def __call__(self) -> Any:
        try:
            return isolated(lambda: attempt(self.job), self.timeout)
        except TimedOut as problem:
            return Rejection("timed out", f"it {problem}")
        except Crashed as cause:
            return Rejection("crashed", str(cause))
        except Exception as error:  # from pickling the outcome
            return Rejection.of("crashed", error)


def attempt(job: Callable[[], Any], unique_id: str = "") -> Any:
    """Run a job and catch its errors. `unique_id` stops Dask from merging equal calls."""
    try:
        return job()
    except Diverged as error:
        return Rejection("diverged", str(error))
    except (Exception, SystemExit) as error:
        return Rejection.of("raised", error)
