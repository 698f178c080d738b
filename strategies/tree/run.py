"""What the fused loops share: plans, the history, and what becomes of a rule's answer."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

from ...ir.core.failure import Failure
from ...ir.core.history import Step, Version
from ...ir.tree.cursor import Cursor, Path
from ...ir.tree.frames import Frame, refuse_cycle
from ...ir.tree.shapes import SHAPES, is_node
from ..budget import Budget, CycleDetector
from ..rules import RuleIndex, blame
from .plans import Plan, make_plan
from .prefilter import Rules, make_sieve

Stack: TypeAlias = "tuple[Any, Plan, list[Any], int, Path, Step, Stack] | None"
"""The values that a loop is inside, as a cons list, innermost first.

Each has the value as it was found, its plan, its parts as they are now, the index of the part that
the loop is in, its path, and the latest step when it was found.
"""

MISS: Any = object()
"""What `Run.take` gives when the next rule is to be tried."""

NOWHERE = sys.maxsize


class Run:
    """One sweep, from one place."""

    __slots__ = (
        "budget",
        "cycles",
        "first_edit",
        "index",
        "plans",
        "reach",
        "start",
        "step",
        "top",
    )

    def __init__(self, start: Cursor, index: RuleIndex, budget: Budget, first_edit: bool) -> None:
        self.start, self.index, self.budget, self.first_edit = start, index, budget, first_edit
        self.step, self.cycles = start.ir_version.step, CycleDetector(budget)
        self.plans: dict[type, Plan | None] = {}
        """The loops call `plan` on a miss, because a subclass with `__missing__` is slower."""
        self.reach = 0
        """The greatest of any plan."""
        self.top = NOWHERE
        """For `outermost`: the depth of the highest ancestor that any edit below might affect."""

    def plan(self, cls: type) -> Plan | None:
        """The plan for a part of this class. Data has none, and a container has no rules."""
        plan = None
        if shape := SHAPES[cls]:
            plan = make_plan(cls, self.index[cls] if shape.is_node else ())
        self.plans[cls] = plan
        return plan

    def plan_at(self, node: Any, stack: Stack) -> Plan:
        """The plan for whatever has been put at a place. The start is a place in any case."""
        cls = type(node)
        if stack is None and not is_node(node):
            return make_plan(cls, self.index[cls])
        return self.plans.get(cls) or self.plan(cls) or make_plan(cls, ())

    def sift(self, plan: Plan, node: Any) -> Rules:
        """Give the plan its sieve, if it can have one. It gives the rules to call on `node`."""
        plan.sieve, plan.reach = make_sieve(type(node), plan.rules)
        self.reach = max(self.reach, plan.reach)
        return plan.sieve(node) if plan.sieve else plan.rules

    def take(self, new: Any, name: str, node: Any, path: Path, stack: Stack) -> Any:
        """What `node` becomes, now that a rule has given `new` for it. An edit is recorded."""
        if type(new) is Failure:
            return MISS
        try:
            new = Cursor.ir_new_node(new)
        except Exception as error:
            blame(error, name, self.cursor(node, path, stack))
            raise
        if new is node:
            return MISS if self.first_edit else node
        budget = self.budget
        budget.fired += 1
        if budget.fired > budget.next_fired:
            budget.review(self.cursor(node, path, stack))
        self.step = step = Step(self.step, path)
        step.rule = name
        if budget.wary and self.cycles.is_due():
            self.cycles.look(self.cursor(new, path, stack))
        return new

    def refuse_cycle(self, node: Any, path: Path, stack: Stack) -> int:
        """Raise if the loop is going round a cycle, or say at what depth to look again."""
        refuse_cycle(self.cursor(node, path, stack).ir_frame)
        return 2 * path[2]

    def cursor(self, node: Any, path: Path, stack: Stack) -> Cursor:
        """The handle for where a loop has got to."""
        levels = []
        while stack is not None:
            value, _, parts, at, _, _, stack = stack
            levels.append((value, parts, at))
        frame, version = self.start.ir_frame, self.start.ir_version
        for value, parts, at in reversed(levels):
            shape = SHAPES[type(value)]
            assert shape is not None
            before = shape.split(value)
            changes: Any = None
            for index in range(at):
                if parts[index] is not before[index]:
                    changes = index, parts[index], changes
            frame = Frame(frame, value, shape, before, changes, {})
        return Cursor(node, path, frame, Version(self.step, version.labels, version.listeners))
