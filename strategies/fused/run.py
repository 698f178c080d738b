"""What the fused loops share: where they have got to, and trying the rules there."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from attrs import frozen

from ...ir.failure import Failure
from ...ir.history import Step, Version
from ...ir.tree.cursor import Cursor, Frame, Path, refuse_cycle
from ...ir.tree.shapes import SHAPES
from ..budget import Budget, Laps
from ..rules import RuleIndex, blame

Rules: TypeAlias = tuple[tuple[Callable[[Any], Any], str], ...]
"""The function and the name of each rule that admits some class."""

Places: TypeAlias = "tuple[Rules, Any, Path, Places] | None"
"""A cons list of places to try: the rules, the node, its path, and the rest."""


@frozen
class Plan:
    """All that a loop needs to know of a class, from its shape and from the rules."""

    open: Callable[[Any], Any]
    join: Callable[[Any, list[Any]], Any]
    is_custom: bool
    rules: Rules


Level: TypeAlias = tuple[Any, Plan, list[Any], int, Path, Step]
"""A value that a loop is inside: the value as it was found, its plan, its parts as they are now,
the index of the part that the loop is in, its path, and the latest step when it was found.
"""


class Run:
    """One sweep, from one place."""

    __slots__ = ("budget", "first_edit", "index", "laps", "plans", "stack", "start", "step")

    def __init__(self, start: Cursor, index: RuleIndex, budget: Budget, first_edit: bool) -> None:
        self.start, self.index, self.budget, self.first_edit = start, index, budget, first_edit
        self.step, self.laps = start._version.step, Laps(budget)
        self.stack: list[Level] = []
        self.plans: dict[type, Plan | None] = {}
        """The loops call `plan` on a miss, because a subclass with `__missing__` is slower."""

    def plan(self, cls: type) -> Plan | None:
        """The plan for a part of this class. Data has none, and a container no rules."""
        shape, plan = SHAPES[cls], None
        if shape is not None:
            rules = self._rules(cls) if shape.is_node else ()
            plan = Plan(shape.open, shape.join, shape.is_custom, rules)
        self.plans[cls] = plan
        return plan

    def top_plan(self, cls: type) -> Plan:
        """The start is a place, whatever is there."""
        if shape := SHAPES[cls]:
            return Plan(shape.open, shape.join, shape.is_custom, self._rules(cls))
        return Plan(lambda data: (), lambda data, parts: data, False, self._rules(cls))

    def _rules(self, cls: type) -> Rules:
        return tuple([(rule.function, rule.name) for rule in self.index[cls]])

    def rewrite(self, rules: Rules, node: Any, path: Path, rest: Places = None) -> Any:
        """Make the first edit that there is, here or in the rest, and give the new node.

        If there is none, it gives the last node that it tried.
        """
        while True:
            for function, name in rules:
                try:
                    new = function(node)
                    if new is None or type(new) is Failure:
                        continue
                    new = Cursor._meant_by(new)
                except Exception as error:
                    blame(error, name, self.cursor(node, path))
                    raise
                if new is not node:
                    budget = self.budget
                    budget.fired += 1
                    if budget.fired > budget.next_fired:
                        budget.review(self.cursor(node, path))
                    self.step = step = Step(self.step, path)
                    step.rule = name
                    if budget.wary and self.laps.is_due():
                        self.laps.look(self.cursor(new, path))
                    return new
                if not self.first_edit:
                    break
            if rest is None:
                return node
            rules, node, path, rest = rest

    def refuse_cycle(self, node: Any, path: Path) -> int:
        """Raise if the loop is going round a cycle, or say at what depth to look again."""
        refuse_cycle(self.cursor(node, path)._frame)
        return 2 * path[2]

    def cursor(self, node: Any, path: Path) -> Cursor:
        """The handle for `node`, where the loop is or above."""
        frame, version = self.start._frame, self.start._version
        for value, _, parts, at, _, _ in self.stack[: path[2] - self.start._path[2]]:
            shape = SHAPES[type(value)]
            assert shape is not None
            before, changes = shape.split(value), None
            for index in range(at):
                if parts[index] is not before[index]:
                    changes = index, parts[index], changes
            frame = Frame(frame, value, shape, before, changes, {})
        return Cursor(node, path, frame, Version(self.step, version.labels, version.audience))
