"""What the fused loops share: the plans, the history, and calling rules."""

from __future__ import annotations

import sys
from typing import Any, Final, NamedTuple, TypeAlias

from ...ir.core.failure import Failure
from ...ir.core.history import Step
from ...ir.tree.cursor import NOT_NODES, Cursor, as_node
from ...ir.tree.frames import Frame, refuse_cycle
from ...ir.tree.paths import Path, SharedStep, SpliceStep
from ...ir.tree.shape import Shape
from ...ir.tree.splice import Splice, fitted
from ..budget import Budget, CycleDetector
from ..first_match import FirstMatch
from ..rewrites import note_rule
from .plans import Plan, make_plan
from .prefilter import Rules, make_prefilter
from .sharing import Known

Level: TypeAlias = "tuple[Any, Plan, list[Any], int, Path, Step, tuple[Any, Step] | None, Stack]"
"""A value that a loop is inside: the value as it was found, its plan, its parts as they are now,
the index of the part that the loop is in, its path, and the latest step when it was found. Then,
if that part may be shared, the part as it was found and the latest step at that time."""
Stack: TypeAlias = "Level | None"
"""A cons list of levels, innermost first."""

MARK: Final = 6
"""The index, in a level, of the part that may be shared."""

NOWHERE = sys.maxsize


class Spliced(NamedTuple):
    """`added` nodes have taken the place of the part that the first level of `stack` was in."""

    stack: Level
    added: int


class SplicedAtStart(Exception):
    """The place where the loop began has been spliced, in a sequence that the loop is not in."""

    def __init__(self, result: Cursor) -> None:
        self.result = result


class Run:
    """One sweep, from one place."""

    def __init__(
        self, rules: FirstMatch, start: Cursor, budget: Budget, may_cycle: bool = True
    ) -> None:
        self.rules, self.start, self.budget, self.shapes = rules, start, budget, start.ir_shapes
        self.step, self.cycles = start.ir_version.step, may_cycle and CycleDetector(budget)
        self.plans: dict[type, Plan | None] = {}
        """The loops call `plan` on a miss, because a subclass with `__missing__` is slower."""
        self.finished = make_plan(None, ())
        """The plan for a value that needs nothing more."""
        self.known: dict[int, Known] = {}
        """What became of each shared value, by its `id`."""
        self.splices: list[Splice] = []
        """Each stands in for a parent of its nodes, when their references are counted."""
        self.log: list[Any] | None = None
        """For `outermost`: what each edit put in its place."""
        self.allowance = 10_000
        """For `outermost`: how many more edits of long series it may repeat one by one."""
        self.reach = 0
        """The greatest `reach` of any plan."""
        self.top = NOWHERE
        """For `outermost`: the depth of the highest ancestor that any edit below might affect."""

    def plan(self, cls: type) -> Plan | None:
        """The plan for a part of this class. Data has none, and a container has no rules."""
        plan = None
        if shape := self.shapes[cls]:
            plan = make_plan(shape, self.rules.index[cls] if shape.is_node else ())
            if not shape.is_node and self.rules.has_depths:  # a rule's `depth` counts only nodes
                plan.height = 0
        self.plans[cls] = plan
        return plan

    def plan_at(self, node: Any, stack: Stack) -> Plan:
        """The plan for a value at a place. At the start, rules apply even to a non-node."""
        cls = type(node)
        if stack is None and not self.shapes.is_node(node):
            return make_plan(self.shapes[cls], self.rules.index[cls])
        return self.plans.get(cls) or self.plan(cls) or self.finished

    def first_match(self, plan: Plan, rules: Rules, node: Any, path: Path, stack: Stack) -> Any:
        """`first_match` without handles: the new node, `Spliced`, or else `node`."""
        if plan.prefilter is None:
            plan.warm_up -= 1
            if plan.warm_up == -1:
                made = make_prefilter(type(node), self.rules.index[type(node)], rules, self.shapes)
                plan.prefilter, plan.looks_far, plan.reach = made
                self.reach = max(self.reach, plan.reach)
                rules = plan.prefilter(node) if plan.prefilter else rules
        while rules is not None:
            function, name, rules = rules
            try:
                new = function(node)
                if new is None or type(new) is Failure:
                    continue
                is_splice = False
                if type(new) in NOT_NODES or plan.adopts:
                    new = self._fitted(node, new, stack)
                    is_splice = type(new) is Splice
            except Exception as error:
                note_rule(error, name, self.cursor(node, path, stack))
                raise
            if new is not node:
                budget = self.budget
                budget.rewrites += 1
                if budget.rewrites > budget.check_at_rewrites:
                    budget.check(self.cursor(node, path, stack), shares=True)
                if is_splice:
                    return self._splice(name, node, new, path, stack)
                self.step = step = Step(self.step, path)
                step.rule = name
                if self.log is not None:
                    self.log.append(new)
                if budget.may_cycle and self.cycles and self.cycles.tick():
                    self.cycles.compare(self.cursor(new, path, stack))
                return new
            if not self.rules.skip_no_ops:
                break
        return node

    def _holder(self, stack: Stack) -> tuple[Shape | None, Any, int]:
        """The shape of the parent of a place, that parent, and the index of the place in it."""
        if stack is not None:
            return self.shapes[type(stack[0])], stack[0], stack[3]
        frame = self.start.ir_frame
        return (frame.shape, frame.value, self.start.ir_path[1]) if frame else (None, None, 0)

    def _fitted(self, old: Any, new: Any, stack: Stack) -> Any:
        if new is old:
            return old
        return fitted(old, as_node(new), self.shapes[type(old)], *self._holder(stack))

    def _splice(self, name: str, old: Any, new: Splice, path: Path, stack: Stack) -> Spliced:
        """As `Cursor.replace` does, but in the parts on the stack."""
        level, is_emptied = stack, False
        if level and not new.nodes and len(level[2]) == 1 and (owner := level[-1]):
            shape, outer = self._holder(owner)[0], self._holder(owner[-1])[0]
            if shape and shape.essential == owner[3] and outer and outer.is_sequence:
                level, is_emptied = owner[-1], True
        if level is None:
            result = self.cursor(old, path, stack).replace(new)
            result.ir_version.step.rule = name
            raise SplicedAtStart(result)
        if stack and stack[MARK]:
            self.remember(old, path, stack, is_whole=False)
        self.step = step = SpliceStep(self.step, path[0][0] if is_emptied else path, old, new.nodes)
        step.rule, step.is_emptied = name, is_emptied
        level[2][level[3] : level[3] + 1] = new.nodes
        self.splices.append(new)
        if self.log is not None:
            self.log.append(new)
        return Spliced(level, len(new.nodes))

    def remember(self, result: Any, path: Path, level: Level, is_whole: bool = True) -> None:
        """Note what became of the shared part that `level` is in."""
        found, since = level[MARK] or (None, self.step)
        if id(found) not in self.known and (self.step is not since or not self.cycles):
            self.known[id(found)] = Known(found, result, path, since, self.step, is_whole)

    def reuse(self, known: Known, path: Path, stack: Stack) -> Any:
        """Make the edits of `known` here too, as one rewrite, and return their result."""
        if known.until is not known.since:
            budget = self.budget
            budget.rewrites += 1
            if budget.rewrites > budget.check_at_rewrites:
                budget.check(self.cursor(known.found, path, stack), shares=True)
            self.step = SharedStep(self.step, path, known.source, known.since, known.until)
            if self.log is not None:
                self.log.append(known.result)
            if budget.may_cycle and self.cycles and self.cycles.tick():
                self.cycles.compare(self.cursor(known.result, path, stack))
        return known.result

    def refuse_cycle(self, node: Any, path: Path, stack: Stack) -> int:
        """Raise if the tree has a cycle here, or else return the depth at which to check again."""
        refuse_cycle(self.cursor(node, path, stack).ir_frame)
        return 2 * path[2]

    def cursor(self, node: Any, path: Path, stack: Stack) -> Cursor:
        """The handle for the place where a loop is."""
        levels = []
        while stack is not None:
            levels.append(stack)
            stack = stack[-1]
        frame = self.start.ir_frame
        for value, _, parts, _, _, since, _, _ in reversed(levels):
            shape = self.shapes[type(value)]
            assert shape is not None
            frame = Frame(frame, value, shape, tuple(parts), None if since is self.step else (), {})
        return Cursor(node, path, frame, self.start.ir_version.after(self.step, len(self.splices)))
