"""`repeat(topdown(progress(rules)))`, as one loop."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

from ...ir.tree.cursor import Path
from ...ir.tree.frames import CYCLE_CHECK
from ...ir.tree.shapes import SHAPES
from ..rules import blame
from .plans import Rules
from .run import MISS, Run, Stack

_Place: TypeAlias = tuple[Any, Path, Stack]
_Trials: TypeAlias = "tuple[Rules, Any, Path, Stack, _Trials] | None"
"""A cons list of places, each with the rules to try there."""

_NOWHERE = sys.maxsize


def outermost(run: Run) -> Any:
    """The normal form of the node at the start. After an edit, its ancestors are tried again."""
    normal: dict[int, Any] = {}
    node, path, is_normal = run.start._node, run.start._path, False
    while not is_normal:
        edit = _first_edit(run, (run.plan_at(node, None).rules, node, path, None, None))
        node, is_normal = (edit[0], False) if edit else _below(run, node, normal)
    return node


def _below(run: Run, node: Any, normal: dict[int, Any]) -> tuple[Any, bool]:
    """Rewrite inside the node at the start, until it is normal or has itself been replaced."""
    stack: Stack = None
    plans, data = run.plans, SHAPES.data
    path, since, deepest = run.start._path, run.step, CYCLE_CHECK
    plan = run.plan_at(node, stack)
    parts, at = plan.open(node), 0
    top = _NOWHERE  # the depth of the highest ancestor that an edit could make a difference to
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
            if top == _NOWHERE and (plan.rules or plan.is_custom):
                top = path[2]
            stack = node, plan, parts, at, path, since, stack
            path = path, at, (depth := path[2] + 1)
            edit = below.rules and _first_edit(run, (below.rules, part, path, stack, None))
            if edit is None:
                node, plan, parts = part, below, inner
                at, since = 0, run.step
                if depth > deepest:
                    deepest = run.refuse_cycle(node, path, stack)
                continue
            (done, _, stack), is_normal = _above(run, edit, top), False
        else:
            done, is_normal = node if since is run.step else plan.join(node, parts), True
        if stack is None:
            return done, is_normal
        node, plan, parts, at, path, since, stack = stack
        parts[at] = done
        if path[2] <= top:
            top = _NOWHERE
        if is_normal:
            normal[id(done)] = done
            at += 1


def _above(run: Run, edit: _Place, top: int) -> _Place:
    """Try the ancestors of an edit, from depth `top` down, until none is rewritten.

    It gives the highest place that has a new node.
    """
    budget = run.budget
    while (height := edit[1][2] - top) > 0:
        node, _, stack = edit
        trials: _Trials = None
        for _ in range(height):
            value, plan, parts, at, path, _, stack = stack  # type: ignore[misc]
            parts[at] = node
            node = plan.join(value, parts)
            if plan.is_custom:  # the user's constructor may have made anything
                edit, trials = (node, path, stack), None
            else:
                trials = plan.rules, node, path, stack, trials
        budget.work += height
        if budget.work > budget.next_work:
            budget.review(run.cursor(*edit))
        if (higher := _first_edit(run, trials)) is None:
            break
        edit = higher
    return edit


def _first_edit(run: Run, trials: _Trials) -> _Place | None:
    while trials is not None:
        rules, node, path, stack, trials = trials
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
    return None
