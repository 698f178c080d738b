"""`innermost` for equations alone, by generated code that builds right sides already normal.

It makes the edits of the general loop, in the same order. But the tree in between exists only in
its calls, so it cannot say where an error or a divergence happened. Equations are pure, so it then
drops its work, and the general loop starts again and reports the problem.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ...ir.core.history import Step
from ...ir.tree.compare import same_tree
from ...ir.tree.cursor import Cursor
from ...ir.tree.paths import Path, SharedStep, path_indices
from ...ir.tree.shapes import SHAPES
from ..budget import Budget
from ..equations.compiling import Case
from ..equations.conditions import Conditions, Scope
from ..equations.equation import Equation
from ..equations.patterns import Node
from ..rules import Rule
from .sharing import UNSHARED
from .visitors import HandOver, Visitors

ROOM = 100
"""How many levels may be Python's own calls, which are twice as quick as generators."""
_WINDOW = 24


def normalised(rules: Sequence[Rule], start: Cursor, budget: Budget) -> tuple[Any, Step] | None:
    """The normal form and the last step towards it, or None if the general loop must find them."""
    if start.ir_shapes is not SHAPES or any(type(rule) is not Equation for rule in rules):
        return None
    code = _code(tuple(rules))
    if code and any(SHAPES[cls] is not shape for cls, shape in list(code.shapes.items())):
        _code.cache_clear()  # a class has been registered since
        code = _code(tuple(rules))
    if code is None or code.children(type(start.node)) is None:
        return None
    run = _Run(budget)
    try:
        node = code.visitors[type(start.node)](start.node, start.ir_path, _room(), run)
    except Exception:
        return None
    if budget.limit and budget.rewrites + len(run.log) > budget.limit[0]:
        return None
    budget.rewrites += len(run.log)
    is_deferred = len(run.log) > 1 and type(run.log[-1][1]) is str
    return node, (_LastStep if is_deferred else _history)(start.ir_version.step, run.log)


@lru_cache(maxsize=32)
def _code(equations: tuple[Equation, ...]) -> Visitors | None:
    for each in equations:
        if not isinstance(each.left, Node) or not all(
            Case(each, Conditions(Scope(), variant)).is_exact for variant in each.variants
        ):
            return None
    code = Visitors(equations, Visitors(equations))
    heads = (head for each in equations for head in each.heads or () if isinstance(head, type))
    return code if all(code.children(head) is not None for head in heads) else None


def _room() -> int:
    """Each level takes two calls at most, and guards need some of the stack too."""
    frame, free = inspect.currentframe(), sys.getrecursionlimit()
    while frame is not None:
        frame, free = frame.f_back, free - 1
    return max(0, min(ROOM, free // 4))


def _history(step: Step, log: list[Any]) -> Step:
    steps = [step]
    for path, edit in log:
        if type(edit) is tuple:
            step = SharedStep(step, path, edit[0], steps[edit[1]], steps[edit[2]])
        else:
            step = Step(step, path)
            step.rule = edit
        steps.append(step)
    return step


class _LastStep(Step):
    """The steps before this one are made when they are first read, which most callers never do."""

    __slots__ = ("first", "log")

    def __init__(self, first: Step, log: list[Any]) -> None:
        super().__init__(first, log[-1][0])
        self.first, self.log = first, log
        self.rule, self.count, self.jump = log[-1][1], first.count + len(log), first
        del self.previous

    def __getattr__(self, name: str) -> Step:
        if name != "previous":
            raise AttributeError(name)
        self.previous = previous = _history(self.first, self.log[:-1])
        return previous


class _Run:
    __slots__ = ("budget", "due", "known", "log", "saved", "stop", "unshared", "window")

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.log: list[tuple[Path, Any]] = []
        """Each edit's place, and its rule's name or the earlier edits that it repeats."""
        self.known: dict[int, Any] = {}
        """What became of each shared value, by its `id`. None while it is being visited."""
        self.unshared = UNSHARED - 1  # a visitor has no list of the parts
        self.stop = self.due = budget.check_at_rewrites - budget.rewrites
        self.window = 0
        self.saved: Any = None

    def has_met(self, value: Any) -> bool:
        if id(value) in self.known:
            return True
        self.known[id(value)] = None
        return False

    def reuse(self, value: Any, path: Path) -> Any:
        if (known := self.known[id(value)]) is None:  # it contains itself
            raise HandOver
        if known[3] != known[4]:
            self.log.append((path, known[2:]))
        return known[1]

    def unknown(self, value: Any) -> Any:
        """A value that may hold normal nodes. From now on, each one visited is remembered."""
        self.unshared = -1
        return value

    def review(self, path: Path, redex: list[Any]) -> None:
        """Hand over if the run is past its limit, or seems to be going round."""
        count, budget = len(self.log), self.budget
        if count > self.due:
            most, may_cycle = budget.allowance(budget.rewrites + count)
            if budget.rewrites + count > most:
                raise HandOver
            self.due = min(2 * count + 64, most - budget.rewrites)
            self.saved, self.window = (path, redex), _WINDOW * may_cycle
        else:
            self.window -= 1
            place, before = self.saved
            is_there = place[2] == path[2] and path_indices(place) == path_indices(path)
            if is_there and same_tree(before, redex):
                raise HandOver
        self.stop = count if self.window else self.due
