"""Loops, calls and assertions."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterable, Iterator
from types import GeneratorType
from typing import Any, NoReturn

from ..errors import AssertionFailed, LimitExceeded, Unsupported
from .integers import Int
from .locations import running_op, undefined

MAX_CALL_DEPTH = 1_000_000


def steps(start: int, stop: int, step: int) -> range:
    if step <= 0:
        raise undefined(f"has the step {step}, which is not positive")
    return range(start, stop, step)


def unsigned_steps(kind: Int, start: int, stop: int, step: int) -> Iterable[int]:
    return map(kind.wrap, steps(*map(kind.unsigned, (start, stop, step))))


def grid(*axes: range) -> Iterator[tuple[int, ...]]:
    """Yield every point in row-major order. `itertools.product` would materialize each axis."""
    if not axes:
        yield ()
    elif all(axes):
        for outer in grid(*axes[:-1]):
            yield from zip(*map(itertools.repeat, outer), axes[-1])


def check(condition: int, message: str) -> None:
    if not condition:
        raise AssertionFailed.at(running_op(), f"failed: {message}")


def missing_body(name: str) -> NoReturn:
    raise Unsupported.at(running_op(), f"{name} was called, but it has no body")


class Fuel(threading.local):
    """The number of loop iterations and calls that this thread may still make."""

    def __init__(self, limit: int) -> None:
        self.limit = self.left = limit

    def refill(self) -> None:
        self.left = self.limit

    def consume(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise LimitExceeded.at(running_op(), f"ran out of fuel, after {self.limit} steps")


def run_calls(outcome: Any) -> Any:
    """Run a call to its end. A function that may recurse is a generator that yields its calls."""
    stack: list[Any] = []
    while True:
        if type(outcome) is GeneratorType:
            if len(stack) == MAX_CALL_DEPTH:
                raise RecursionError
            stack.append(outcome)
            outcome = None
        elif not stack:
            return outcome
        try:
            outcome = stack[-1].send(outcome)
        except StopIteration as done:
            stack.pop()
            outcome = done.value
