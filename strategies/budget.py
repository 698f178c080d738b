"""Stopping runs that would never end."""

from __future__ import annotations

import sys
from collections import Counter
from itertools import islice
from math import isqrt
from typing import Any, NoReturn

from ..ir.compare import equivalent
from ..ir.core.handle import Handle

_NEVER = sys.maxsize


class Diverged(Exception):
    """A run did not converge. `handle` is in the last valid program; `rules` were in the loop."""

    def __init__(self, message: str, rules: tuple[str, ...], handle: Handle) -> None:
        super().__init__(message)
        self.rules = rules
        self.handle = handle

    def __reduce__(self) -> tuple[Any, ...]:
        return Diverged, (str(self), self.rules, self.handle)


class Budget:
    """Counts one call's rewrites, and its work: strategies applied and places passed.

    With a `limit`, only rewrites count. Without, the allowances follow from the size n of the
    input, and are reviewed each time a count doubles:

    - rewrites: what takes a few seconds (`Handle._patience`), plus 50 n
    - work: 2 million, plus 200 for each rewrite, plus 4 n², since rescanning is honest too
    - the size of the program: 10 times the patience, plus 50 n
    - nesting, where each edit pays for it: see `Handle._is_too_deep`
    - strategies waiting on each other: 500,000 plus 50 n
    """

    __slots__ = ("depth", "fired", "limit", "next_fired", "next_work", "start", "wary", "work")

    def __init__(self, start: Handle, limit: int | None) -> None:
        self.start = start
        self.fired = self.work = self.depth = 0
        self.set_limit(None if limit is None else (checked(limit), limit))

    def set_limit(self, limit: tuple[int, int] | None) -> None:
        """`limit` is the count of rewrites not to pass, and the `max_steps` that set it."""
        self.limit = limit
        self.next_fired = limit[0] if limit else self.fired + 64
        self.next_work = _NEVER if limit else self.work + 100_000
        self.wary = False
        """There have been more rewrites than such an input usually takes: look out for cycles."""

    def review(self, here: Handle) -> None:
        """Raise `Diverged` with `here`, or set the counts at which to look again."""
        if self.limit:
            self.give_up(
                f"it needs more than max_steps={self.limit[1]} rewrites", here, advise=False
            )
        # Counting a tree is dear, and at this size no allowance is used up and none is wary.
        enough = max(self.fired // 4, isqrt(self.work), self.depth // 50) + 1
        size, patience = here.ir_meter.size(self.start, enough), here.ir_meter.base_rewrites
        rewrites = patience + 50 * size
        work = 2_000_000 + 200 * self.fired + 4 * size * size
        nodes = 10 * patience + 50 * size
        if self.fired > rewrites:
            self.give_up(f"it is still going after {rewrites:,} rewrites", here)
        if self.work > work or self.depth > 500_000 + 50 * size:
            self.give_up(f"it has done {self.work:,} steps of work and is no nearer an end", here)
        if size != enough and here.ir_meter.is_larger(here, nodes):
            self.give_up(f"the program has grown from {size:,} nodes to over {nodes:,}", here)
        if here.ir_meter.is_too_deep(here, self.start):
            self.give_up("the program nests ever deeper", here)
        self.wary = self.fired > 4 * size + 200
        self.next_fired = min(
            self.fired + min(self.fired + 64, here.ir_meter.check_interval), rewrites
        )
        self.next_work = min(self.work + self.work // 2 + 100_000, work + 100_000)

    def give_up(self, why: str, here: Handle, advise: bool = True) -> NoReturn:
        steps = here.ir_version.step
        # The later half of a short run, so as to leave out the rules that only led up to the loop.
        count = min(100, max(2, (steps.count - self.start.ir_version.step.count) // 2))
        recent = Counter(
            step.rule for step in islice(steps.back_to(self.start.ir_version.step), count)
        )
        rules = tuple(sorted(rule for rule in recent if rule))
        message = f"the strategy has not converged: {why}."
        if rules:
            message += f" The last rules to fire: {', '.join(rules)}."
        if advise:
            message += " If it does end, give it a limit with max_steps=."
        raise Diverged(message, rules, here.ir_with_listeners(None))


class CycleDetector:
    """Notices a loop that comes back to a program it has had before, and so cannot end."""

    __slots__ = ("budget", "bulk", "count", "mark", "next_mark", "window")

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.bulk = self.count = self.window = self.next_mark = 0
        self.mark: Any = None

    def add(self, here: Handle) -> None:
        if self.budget.wary and self.is_due():
            self.look(here)

    def is_due(self) -> bool:
        """Count a lap of a run that is wary. Should its program be shown to `look`?"""
        self.count += 1
        return self.count > self.next_mark or self.window > 0

    def look(self, here: Handle) -> None:
        if self.count > self.next_mark:  # comparing is dear, so it is done in ever rarer bursts
            before, self.bulk = self.bulk, here.ir_meter.node_count(here)
            self.mark, self.next_mark = here.root, 4 * self.count + 24
            self.window = 24 if self.bulk < before + 200 else 0  # not while it is growing
        else:
            self.window -= 1
            if equivalent(self.mark, here.root):
                self.budget.give_up("it keeps coming back to the same program", here, advise=False)


def checked(max_steps: int, name: str = "max_steps") -> int:
    if not isinstance(max_steps, int) or max_steps < 0:
        raise ValueError(f"{name} must be an integer, 0 or more, not {max_steps!r}")
    return max_steps
