"""Stopping runs that would never end."""

from __future__ import annotations

import sys
from itertools import islice
from math import isqrt
from typing import Any, NoReturn

from ..ir import tree
from ..ir.compare import equivalent
from ..ir.core.handle import Handle
from ..ir.core.scalars import from_numpy
from ..ir.detect import is_cursor


class Diverged(Exception):
    """A run did not converge.

    `handle` is in the last valid program, and `rules` names the rules that fired last.
    """

    def __init__(self, message: str, rules: tuple[str, ...], handle: Handle) -> None:
        super().__init__(message)
        self.rules = rules
        self.handle = handle

    def __reduce__(self) -> tuple[Any, ...]:
        return Diverged, (str(self), self.rules, self.handle)


class Budget:
    """Counts one call's rewrites and its work, which is strategies applied and places visited.

    With a `limit`, only rewrites count. Without one, the limits depend on the size n of the input,
    and are checked each time a count doubles. With b for the IR's `Meter.base_rewrites`:

    - rewrites: b + 50 n
    - work: 2 million, plus 200 for each rewrite, plus 4 n² for strategies that rescan
    - the size of the program: 10 b + 50 n
    - the nesting of the program, if edits cost more at depth: see `Meter.is_too_deep`
    - the depth of the machine's stack: 500,000 + 50 n
    """

    __slots__ = (
        "check_at_rewrites",
        "check_at_work",
        "depth",
        "limit",
        "may_cycle",
        "rewrites",
        "start",
        "work",
    )

    def __init__(self, start: Handle, limit: int | None) -> None:
        self.start = start
        self.rewrites = self.work = self.depth = 0
        self.set_limit(None if limit is None else (checked(limit), limit))

    def set_limit(self, limit: tuple[int, int] | None) -> None:
        """`limit` is a pair: the highest count of rewrites allowed, and the user's `max_steps`."""
        self.limit = limit
        self.check_at_rewrites = limit[0] if limit else self.rewrites + 64
        self.check_at_work = sys.maxsize if limit else self.work + 100_000
        self.may_cycle = False
        """There have been more rewrites than is usual for the input, so loops look for cycles."""

    def check(self, here: Handle, shares: bool = False) -> None:
        """Raise `Diverged` with `here`, or else set the counts at which to check again.

        A loop that `shares` rewrites a shared node once, so its limits count that node once.
        """
        if self.limit:
            self.give_up(f"it needs more than max_steps={self.limit[1]} rewrites", here, False)
        # Counting a tree is expensive, and an input of this size is within every limit.
        enough = max(self.rewrites // 4, isqrt(self.work), self.depth // 50) + 1
        meter = here.ir_meter
        size = enough if shares else meter.size(self.start, enough)
        distinct = meter.shared_size(self.start, size)
        size = distinct if shares else size
        rewrites = self._most_rewrites(size)
        work = 2_000_000 + 200 * self.rewrites + 4 * size * size
        nodes = 10 * meter.base_rewrites + 50 * size
        if self.rewrites > rewrites:
            self.give_up(f"it is still going after {rewrites:,} rewrites", here)
        if self.work > work or self.depth > 500_000 + 50 * size:
            self.give_up(f"it is still going after {self.work:,} steps of work", here)
        if size != enough and meter.is_larger(here, nodes):
            self.give_up(f"the program has grown from {size:,} nodes to over {nodes:,}", here)
        if meter.is_too_deep(here, self.start):
            self.give_up("the program nests ever deeper", here)
        self.may_cycle = _may_cycle(self.rewrites, distinct)
        interval = min(self.rewrites + 64, meter.check_interval)
        self.check_at_rewrites = min(self.rewrites + interval, rewrites)
        self.check_at_work = min(self.work + self.work // 2, work) + 100_000

    def allowance(self, rewrites: int) -> tuple[int, bool]:
        """For a loop that shares and has no handle: a limit on rewrites, and `may_cycle`."""
        if self.limit:
            return self.limit[0], False
        size = self.start.ir_meter.shared_size(self.start, rewrites // 4 + 1)
        return self._most_rewrites(size), _may_cycle(rewrites, size)

    def _most_rewrites(self, size: int) -> int:
        return self.start.ir_meter.base_rewrites + 50 * size

    def give_up(self, why: str, here: Handle, suggest_limit: bool = True) -> NoReturn:
        first, last = self.start.ir_version.step, here.ir_version.step
        # Look at the later half of the run at most, to omit the rules that ran before the loop.
        count = min(100, max(2, (last.count - first.count) // 2))
        rules = tuple(
            sorted({step.rule for step in islice(last.back_to(first), count) if step.rule})
        )
        message = f"the strategy has not converged: {why}."
        if rules:
            message += f" The last rules to fire: {', '.join(rules)}."
        if suggest_limit:
            message += " If it does end, give it a limit with max_steps=."
        raise Diverged(message, rules, here.ir_with_listeners(None))


def _may_cycle(rewrites: int, size: int) -> bool:
    return rewrites > 4 * size + 200


class CycleDetector:
    """Raises `Diverged` when a loop returns to a program that it has had before.

    Comparing programs is expensive. So it saves a program at ever longer intervals, and compares
    it only with those of the next few iterations.
    """

    __slots__ = ("budget", "count", "next_save", "saved", "size", "window")

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.size = self.count = self.window = self.next_save = 0
        self.saved: Any = None

    def add(self, here: Handle) -> None:
        """Note the result of one iteration."""
        if self.budget.may_cycle and self.tick():
            self.compare(here)

    def tick(self) -> bool:
        """Count an iteration, and return whether its program must be passed to `compare`."""
        self.count += 1
        return self.count > self.next_save or self.window > 0

    def compare(self, here: Handle) -> None:
        if self.count > self.next_save:
            before, self.size = self.size, here.ir_meter.node_count(here)
            self.saved, self.next_save = here.root, 4 * self.count + 24
            self.window = 24 if self.size < before + 200 else 0  # a growing program is no cycle
        else:
            self.window -= 1
            if _is_same(self.saved, here):
                self.budget.give_up("it keeps coming back to the same program", here, False)


def _is_same(saved: Any, here: Handle) -> bool:
    if is_cursor(here):  # a rule may count in a field that `equivalent` ignores
        root = here.root
        return tree.same_tree(saved, root) and tree.same_tree(saved, root, is_exact=True)
    return equivalent(saved, here.root)


def checked(max_steps: int, name: str = "max_steps") -> int:
    max_steps = from_numpy(max_steps)
    if not isinstance(max_steps, int) or max_steps < 0:
        raise ValueError(f"{name} must be an integer, 0 or more, not {max_steps!r}")
    return max_steps
