"""The versions of a program that a trace kept."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, TypeAlias

from ..ir.rewrites import Rewrite

Timeline: TypeAlias = Sequence[tuple[int, Rewrite]]
"""Rewrites with their numbers, in order. A filter or a bound on memory leaves gaps."""


def program_at(timeline: Timeline, number: int, heard: int) -> Any:
    """The whole program after a step, out of the `heard` steps that there were."""
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise TypeError(f"a step is a number, not {number!r}")
    if not heard:
        raise IndexError("the trace heard no rewrites, so it holds no program")
    if not 0 <= number <= heard:
        raise IndexError(f"there is no step {number}: they go from 0, the input, to {heard}")
    index = bisect_left(timeline, number, key=itemgetter(0))
    if index < len(timeline):
        found, rewrite = timeline[index]
        if found == number:
            return rewrite.after.root
        if found == 1:
            return rewrite.before.root
    raise IndexError(f"step {number} was not kept: the trace has {len(timeline)} of {heard} steps")


def title(number: int, rewrite: Rewrite) -> str:
    """Such as `step 3, fold (in canonicalize)`."""
    around = [name for name in rewrite.within if name != rewrite.rule]
    return f"step {number}, {rewrite.rule}" + (f" (in {' > '.join(around)})" if around else "")
