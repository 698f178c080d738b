"""The stack of running work that `Statistics` and `Profile` keep."""

from __future__ import annotations

from typing import Any

from attrs import define


@define(eq=False)
class Span:
    """A rule attempt, a pass or other work that has started and not yet ended."""

    key: Any
    kind: str
    name: str
    began: float
    inner: float = 0.0
    """The total time of the finished spans nested in it."""
    is_parent: bool = False


def unwind(spans: list[Span], key: Any) -> list[Span]:
    """Pop the innermost span with this key, and any above it, which an exception interrupted.

    Listeners are not told of exceptions. If one ends the run, its spans stay at the bottom of the
    stack, which is harmless.
    """
    for depth in range(len(spans) - 1, -1, -1):
        if (found := spans[depth].key) is key or (type(key) is str and found == key):
            ended = spans[depth:]
            del spans[depth:]
            return ended
    return []
