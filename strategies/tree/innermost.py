"""`repeat(bottomup(progress(rules)))`, as one loop."""

from __future__ import annotations

from typing import Any

from ...ir.tree.frames import CYCLE_CHECK
from ...ir.tree.shapes import SHAPES
from ..rules import blame
from .run import MISS, Run, Stack


def innermost(run: Run) -> Any:
    """The normal form of the node at the start. After an edit, only what it made is looked at."""
    plans, data = run.plans, SHAPES.data
    normal: dict[int, Any] = {}  # by id; holding the node keeps its id its own
    stack: Stack = None
    node, path, since, deepest = run.start.node, run.start.ir_path, run.step, CYCLE_CHECK
    plan = run.plan_at(node, stack)
    parts, at = plan.open(node), 0
    while True:
        while at < len(parts):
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
            stack = node, plan, parts, at, path, since, stack
            path = path, at, (depth := path[2] + 1)
            node, plan, parts = part, below, inner
            at, since = 0, run.step
            if depth > deepest:
                deepest = run.refuse_cycle(node, path, stack)
        if since is not run.step:
            node = plan.join(node, parts)
            if plan.is_custom:  # the user's constructor may have made new children
                plan, since = run.plan_at(node, stack), run.step
                parts, at = plan.open(node), 0
                continue
        done = node
        if (sieve := plan.sieve) is not None:
            rules = sieve(node)
        elif (rules := plan.rules) is not None:
            plan.patience -= 1
            if plan.patience == -1:
                rules = run.sift(plan, node)
        while rules is not None:
            function, name, rules = rules
            try:
                new = function(node)
            except Exception as error:
                blame(error, name, run.cursor(node, path, stack))
                raise
            if new is not None and (new := run.take(new, name, node, path, stack)) is not MISS:
                done = new
                break
        if done is node:
            normal[id(done)] = done
        elif stack is None or id(done) not in normal:
            node, plan, since = done, run.plan_at(done, stack), run.step
            parts, at = plan.open(node), 0
            continue
        if stack is None:
            return done
        node, plan, parts, at, path, since, stack = stack
        parts[at] = done
        at += 1
