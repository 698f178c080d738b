"""The work that is done for one candidate, perhaps in another process."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from math import isnan
from traceback import format_exception_only
from typing import Any, SupportsFloat

from attrs import frozen

from ...ir import Failure
from ...strategies import Diverged, Strategy
from .records import Status
from .transport import Parcel


@frozen
class Mishap:
    """Why a candidate is out. It is text, since not every exception survives pickling."""

    status: Status
    reason: str

    @staticmethod
    def of(status: Status, error: BaseException) -> Mishap:
        return Mishap(status, "".join(format_exception_only(error)).strip())


@frozen(eq=False)
class Rewriting:
    start: Parcel
    strategy: Strategy
    key: Callable[[Any], Hashable] | None
    max_steps: int | None
    is_guess: bool

    def __call__(self) -> tuple[Parcel, Hashable] | Mishap | None:
        result = self.strategy(self.start.handle, max_steps=self.max_steps)
        if isinstance(result, Failure):
            return None if self.is_guess else Mishap("failed", result.reason)
        return Parcel(result), None if self.key is None else self.key(result.root)


@frozen(eq=False)
class Costing:
    program: Parcel
    cost: Callable[[Any], Any]

    def __call__(self) -> float | Mishap:
        cost = self.cost(self.program.handle.root)
        if isinstance(cost, Failure):
            return Mishap("failed", cost.reason)
        if not isinstance(cost, SupportsFloat):
            raise TypeError(f"a cost is a number or a Failure, not a {type(cost).__name__}")
        if isinstance(cost, int):
            return cost
        return Mishap("failed", "its cost is NaN") if isnan(cost) else float(cost)


def attempt(job: Callable[[], Any], ticket: str = "") -> Any:
    """Dask takes calls with equal arguments for one, so each has a `ticket` of its own."""
    try:
        return job()
    except Diverged as error:
        return Mishap("diverged", str(error))
    except (Exception, SystemExit) as error:
        return Mishap.of("raised", error)
