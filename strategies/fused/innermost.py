"""`repeat(bottomup(progress(rules)))`, as one loop."""

from __future__ import annotations

from typing import Any

from ...ir.tree.cursor import CYCLE_CHECK
from .run import Run


def innermost(run: Run) -> Any:
    """The normal form of the node at the start. After an edit, only what it made is looked at."""
    plans, stack, rewrite = run.plans, run.stack, run.rewrite
    normal: dict[int, Any] = {}
    node, path, since, deepest = run.start._node, run.start._path, run.step, CYCLE_CHECK
    plan = run.top_plan(type(node))
    parts, at = plan.open(node), 0
    while True:
        if at < len(parts):
            part = parts[at]
            try:
                below = plans[type(part)]
            except KeyError:
                below = run.plan(type(part))
            if below and id(part) not in normal and ((inner := below.open(part)) or below.rules):
                stack.append((node, plan, parts, at, path, since))
                path, since = (path, at, path[2] + 1), run.step
                node, plan, parts = part, below, inner
                at = 0
                if path[2] > deepest:
                    deepest = run.refuse_cycle(node, path)
            else:
                at += 1
            continue
        is_edited = since is not run.step
        new = node = plan.join(node, parts) if is_edited else node
        if is_edited and plan.is_custom:
            is_normal = False  # the user's constructor may have made new children
        else:
            if plan.rules:
                new = rewrite(plan.rules, node, path)
            is_normal = new is node
        if stack:
            node, plan, parts, at, path, since = stack.pop()
            parts[at] = new
            if is_normal:
                normal[id(new)] = new
                at += 1
        elif is_normal:
            return new
        else:
            node, plan, since = new, run.top_plan(type(new)), run.step
            parts, at = plan.open(node), 0
