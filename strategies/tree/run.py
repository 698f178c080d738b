"""What the fused loops share: the plans, the history, and calling rules."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

from ...ir.core.failure import Failure
from ...ir.core.history import Step, Version
from ...ir.tree.cursor import Cursor, Path, as_node
from ...ir.tree.frames import Frame, refuse_cycle
from ...ir.tree.shapes import SHAPES, is_node
from ..budget import Budget, CycleDetector
from ..first_match import FirstMatch
from ..rewrites import note_rule
from .plans import Plan, make_plan
from .prefilter import Rules, make_prefilter

Stack: TypeAlias = "tuple[Any, Plan, list[Any], int, Path, Step, Stack] | None"
"""The values that a loop is inside, as a cons list, innermost first.

Each entry has the value as it was found, its plan, its parts as they are now, the index of the part
that the loop is in, its path, and the latest step when it was found.
"""

NOWHERE = sys.maxsize


class Run:
    """One sweep, from one place."""

    __slots__ = ("budget", "cycles", "plans", "reach", "rules", "start", "step", "top")

    def __init__(self, rules: FirstMatch, start: Cursor, budget: Budget) -> None:
        self.rules, self.start, self.budget = rules, start, budget
        self.step, self.cycles = start.ir_version.step, CycleDetector(budget)
        self.plans: dict[type, Plan | None] = {}
        """The loops call `plan` on a miss, because a subclass with `__missing__` is slower."""
        self.reach = 0
        """The greatest `reach` of any plan."""
        self.top = NOWHERE
        """For `outermost`: the depth of the highest ancestor that any edit below might affect."""

    def plan(self, cls: type) -> Plan | None:
        """The plan for a part of this class. Data has none, and a container has no rules."""
        plan = None
        if shape := SHAPES[cls]:
            plan = make_plan(cls, self.rules.index[cls] if shape.is_node else ())
        self.plans[cls] = plan
        return plan

    def plan_at(self, node: Any, stack: Stack) -> Plan:
        """The plan for a value at a place. At the start, rules apply even to a non-node."""
        cls = type(node)
        if stack is None and not is_node(node):
            return make_plan(cls, self.rules.index[cls])
        return self.plans.get(cls) or self.plan(cls) or make_plan(cls, ())

    def first_match(self, plan: Plan, rules: Rules, node: Any, path: Path, stack: Stack) -> Any:
        """`first_match` without handles: the new node, or else `node`. It records the edit."""
        if plan.prefilter is None:
            plan.warm_up -= 1
            if plan.warm_up == -1:
                plan.prefilter, plan.reach = make_prefilter(type(node), rules)
                self.reach = max(self.reach, plan.reach)
                rules = plan.prefilter(node) if plan.prefilter else rules
        while rules is not None:
            function, name, rules = rules
            try:
                new = function(node)
                if new is None or type(new) is Failure:
                    continue
                if type(new) is bool or type(new) is Cursor:
                    new = as_node(new)
            except Exception as error:
                note_rule(error, name, self.cursor(node, path, stack))
                raise
            if new is not node:
                budget = self.budget
                budget.rewrites += 1
                if budget.rewrites > budget.check_at_rewrites:
                    budget.check(self.cursor(node, path, stack))
                self.step = step = Step(self.step, path)
                step.rule = name
                if budget.may_cycle and self.cycles.tick():
                    self.cycles.compare(self.cursor(new, path, stack))
                return new
            if not self.rules.skip_no_ops:
                break
        return node

    def refuse_cycle(self, node: Any, path: Path, stack: Stack) -> int:
        """Raise if the tree has a cycle here, or else return the depth at which to check again."""
        refuse_cycle(self.cursor(node, path, stack).ir_frame)
        return 2 * path[2]

    def cursor(self, node: Any, path: Path, stack: Stack) -> Cursor:
        """The handle for the place where a loop is."""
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
