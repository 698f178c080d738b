"""`repeat(topdown(progress(rules)))`, as one loop.

After an edit, an ancestor is rebuilt and tried again only if its answer might have changed. If its
sieve left no rule to call, that takes an edit within the sieve's reach. If a rule was called and
missed, or its constructor is the user's, any edit below will do: `Run.top` is the highest of those.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from ...ir.tree.cursor import Path
from ...ir.tree.frames import CYCLE_CHECK
from ...ir.tree.shapes import SHAPES
from ..rules import blame
from .plans import Plan
from .run import MISS, NOWHERE, Run, Stack

_Place: TypeAlias = tuple[Any, Path, Stack]
_Trials: TypeAlias = "tuple[Plan, Any, Path, Stack, _Trials] | None"
"""A cons list of places, each with its plan."""


def outermost(run: Run) -> Any:
    """The normal form of the node at the start."""
    normal: dict[int, Any] = {}
    node, path, is_normal = run.start.node, run.start.ir_path, False
    while not is_normal:
        run.top = NOWHERE
        edit = _first_edit(run, (run.plan_at(node, None), node, path, None, None))
        node, is_normal = (edit[0], False) if edit else _below(run, node, normal)
    return node


def _below(run: Run, node: Any, normal: dict[int, Any]) -> tuple[Any, bool]:
    """Rewrite inside the node at the start, until it is normal or has itself been replaced."""
    stack: Stack = None
    plans, data = run.plans, SHAPES.data
    path, since, deepest = run.start.ir_path, run.step, CYCLE_CHECK
    plan = run.plan_at(node, stack)
    parts, at = plan.open(node), 0
    while True:
        if at < len(parts):
            part = parts[at]
            try:
                below = plans[type(part)]
            except KeyError:
                below = run.plan(type(part))
            if (
                below is None
                or (below.sole and type(getattr(part, below.sole, None)) in data)
                or id(part) in normal
                or not ((inner := below.open(part)) or below.rules)
            ):
                at += 1
                continue
            if plan.is_custom:
                run.top = min(run.top, path[2])
            stack = node, plan, parts, at, path, since, stack
            path = path, at, (depth := path[2] + 1)
            edit = below.rules and _first_edit(run, (below, part, path, stack, None))
            if edit is None:
                node, plan, parts = part, below, inner
                at, since = 0, run.step
                if depth > deepest:
                    deepest = run.refuse_cycle(node, path, stack)
                continue
            (done, _, stack), is_normal = _above(run, edit), False
        else:
            done, is_normal = node if since is run.step else plan.join(node, parts), True
        if stack is None:
            return done, is_normal
        node, plan, parts, at, path, since, stack = stack
        parts[at] = done
        if path[2] < run.top:
            run.top = NOWHERE
        if is_normal:
            normal[id(done)] = done
            at += 1


def _above(run: Run, edit: _Place) -> _Place:
    """Try the ancestors that an edit might affect, from the highest, until none is rewritten.

    It gives the highest place that has a new node.
    """
    budget = run.budget
    while (goal := _highest_affected(run, edit)) < edit[1][2]:
        node, path, stack = edit
        trials: _Trials = None
        while path[2] > goal:
            value, plan, parts, at, path, _, stack = stack  # type: ignore[misc]
            parts[at] = node
            node = plan.join(value, parts)
            budget.work += 1
            if plan.is_custom:  # the user's constructor may have made anything
                edit, trials = (node, path, stack), None
                goal = _highest_affected(run, edit)
            else:
                trials = plan, node, path, stack, trials
        if budget.work > budget.next_work:
            budget.review(run.cursor(*edit))
        run.top = NOWHERE
        if (higher := _first_edit(run, trials)) is None:
            break
        edit = higher
    return edit


def _highest_affected(run: Run, edit: _Place) -> int:
    """The depth of the highest ancestor to try again. If there is none, that of the edit."""
    _, (_, _, depth), stack = edit
    height = highest = 0
    while height < run.reach and stack is not None:
        height += 1
        if stack[1].reach >= height:
            highest = height
        stack = stack[-1]
    return min(run.top, depth - highest)


def _first_edit(run: Run, trials: _Trials) -> _Place | None:
    while trials is not None:
        plan, node, path, stack, trials = trials
        if (sieve := plan.sieve) is not None:
            rules = sieve(node)
        elif (rules := plan.rules) is not None:
            plan.patience -= 1
            if plan.patience == -1:
                rules = run.sift(plan, node)
        if rules is None:
            continue
        while rules is not None:
            function, name, rules = rules
            try:
                new = function(node)
            except Exception as error:
                blame(error, name, run.cursor(node, path, stack))
                raise
            if new is not None and (new := run.take(new, name, node, path, stack)) is not MISS:
                if new is not node:
                    return new, path, stack
                break
        if path[2] < run.top:
            run.top = path[2]
    return None
