"""`repeat(topdown(progress(rules)))`, as one loop."""

from __future__ import annotations

from typing import Any

from ...ir.tree.cursor import CYCLE_CHECK, Path
from .run import Places, Plan, Run


def outermost(run: Run) -> Any:
    """The normal form of the node at the start. After an edit, its ancestors are tried again."""
    normal: dict[int, Any] = {}
    node, path, is_normal = run.start._node, run.start._path, False
    while not is_normal:
        new = run.rewrite(run.top_plan(type(node)).rules, node, path)
        node, is_normal = _below(run, node, normal) if new is node else (new, False)
    return node


def _below(run: Run, node: Any, normal: dict[int, Any]) -> tuple[Any, bool]:
    """Rewrite inside the node at the start, until it is normal or has itself been replaced."""
    plans, stack, rewrite = run.plans, run.stack, run.rewrite
    path, since, deepest = run.start._path, run.step, CYCLE_CHECK
    plan = run.top_plan(type(node))
    parts, at = plan.open(node), 0
    aloof = 0  # so many levels at the bottom of the stack are known not to care what is below them
    while True:
        if at < len(parts):
            part = parts[at]
            try:
                below = plans[type(part)]
            except KeyError:
                below = run.plan(type(part))
            if not (
                below and id(part) not in normal and ((inner := below.open(part)) or below.rules)
            ):
                at += 1
                continue
            stack.append((node, plan, parts, at, path, since))
            path = (path, at, path[2] + 1)
            if not below.rules or (new := rewrite(below.rules, part, path)) is part:
                node, plan, parts = part, below, inner
                at, since = 0, run.step
                if path[2] > deepest:
                    deepest = run.refuse_cycle(node, path)
                continue
            while aloof < len(stack) and _is_aloof(stack[aloof][1]):
                aloof += 1
            new, is_normal = _above(run, aloof, new, path), False
        else:
            new, is_normal = node if since is run.step else plan.join(node, parts), True
        if not stack:
            return new, is_normal
        node, plan, parts, at, path, since = stack.pop()
        parts[at] = new
        if aloof > len(stack):
            aloof = len(stack)
        if is_normal:
            normal[id(new)] = new
            at += 1


def _above(run: Run, aloof: int, new: Any, place: Path) -> Any:
    """Try the ancestors of an edit, from the top, until none is rewritten.

    It gives the highest node that is new, and leaves only the levels above that on the stack.
    """
    stack, budget, floor = run.stack, run.budget, run.start._path[2]
    while True:
        node, step = new, run.step
        ancestors: Places = None
        for value, plan, parts, at, path, _ in reversed(stack[aloof:]):
            parts[at] = node
            node = plan.join(value, parts)
            if plan.is_custom:  # the user's constructor may have made anything
                new, place, ancestors = node, path, None
            else:
                ancestors = plan.rules, node, path, ancestors
        budget.work += len(stack) - aloof
        del stack[place[2] - floor :]
        if budget.work > budget.next_work:
            budget.review(run.cursor(new, place))
        if ancestors:
            node = run.rewrite(*ancestors)
        if run.step is step:
            return new
        new, place = node, run.step.where
        del stack[place[2] - floor :]


def _is_aloof(plan: Plan) -> bool:
    return not plan.rules and not plan.is_custom
