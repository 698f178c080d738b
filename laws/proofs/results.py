"""The result of a proof, and the ways in which one is given up."""

from __future__ import annotations

import math
from time import monotonic
from typing import Any, Literal, Self

from attrs import frozen

from ...ir import Op
from ...ir.core.isolation import checked_timeout


@frozen
class Proof:
    """What an attempt at a proof found. It is truthy only if its `status` is "proved".

    A refutation has the name of the `function`, its `arguments`, and the outcomes of running it
    `before` and `after`. An outcome is None, one result or a tuple, as from `compile_module`, or
    else "undefined behaviour" or "a failed assertion". An argument or a result may be "poison". A
    tensor or a vector is given as one element.
    """

    status: Literal["proved", "refuted", "unknown"]
    reason: str
    function: str | None = None
    arguments: tuple[Any, ...] | None = None
    before: Any = None
    after: Any = None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


class Undecided(Exception):
    """The answer is unknown. The message is the reason."""

    @classmethod
    def at(cls, op: Op, problem: str) -> Self:
        return cls(f"{op.ir_describe()} {problem}")


class OutOfTime(Undecided):
    """With more time, the answer might be known."""


@frozen
class Deadline:
    seconds: float
    """The user's whole time-out."""
    end: float

    @classmethod
    def after(cls, timeout: float | None) -> Self:
        seconds = checked_timeout(timeout) or math.inf
        return cls(seconds, monotonic() + seconds)

    def share(self, parts: int) -> Deadline:
        """The deadline of the first of `parts` jobs, which have equal shares of the time left."""
        now = monotonic()
        return Deadline(self.seconds, now + (self.end - now) / parts)

    def left(self) -> float:
        """The seconds that are left. Raises `OutOfTime` if there are none."""
        if (left := self.end - monotonic()) <= 0:
            raise self.missed()
        return left

    def missed(self) -> OutOfTime:
        return OutOfTime(f"the time-out of {self.seconds:g} s was reached")
