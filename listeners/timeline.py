"""The versions of a program that a trace kept."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from ..ir.core.rewrite import Rewrite
from .tracing.entry import tidy

Timeline: TypeAlias = Sequence[tuple[int, Rewrite]]
"""Rewrites with their numbers, in order. Under a bound on memory, the first is not 1."""


def program_at(kept: Sequence[Rewrite], heard: int, number: int) -> Any:
    """The whole program after a step. `kept` are the latest of the `heard` rewrites."""
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise TypeError(f"a step is a number, not {number!r}")
    if not heard:
        raise IndexError("the trace heard no rewrites, so it holds no program")
    if not 0 <= number <= heard:
        raise IndexError(f"there is no step {number}: they go from 0, the input, to {heard}")
    forgotten = heard - len(kept)
    if number > forgotten:
        return kept[number - forgotten - 1].after.root
    if not forgotten:
        return kept[0].before.root
    has = f"only steps {forgotten + 1} to {heard}" if kept else "no steps"
    raise IndexError(f"step {number} was not kept: the trace has {has}, because of its keep=")


def title(number: int, rewrite: Rewrite) -> str:
    return f"step {number}, {tidy(rewrite.rule)}"
