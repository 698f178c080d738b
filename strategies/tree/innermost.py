"""`repeat(bottomup(progress(rules)))`, as one loop."""

from __future__ import annotations

from typing import Any

from ...ir.tree.frames import CYCLE_CHECK
from .run import MARK, Run, Spliced, Stack
from .sharing import UNSHARED, holders


def innermost(run: Run) -> Any:
    """The normal form of the node at the start. After an edit, only new nodes are visited."""
    plans, data = run.plans, run.shapes.data
    normal: dict[int, Any] = {}  # by id; holding a node keeps its id from being reused
    stack: Stack = None
    node, path, since, deepest = run.start.node, run.start.ir_path, run.step, CYCLE_CHECK
    plan = run.plan_at(node, stack)
    parts, at = plan.open(node), 0
    while True:
        count = len(parts)
        while at < count:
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
            mark = (part, run.step) if holders(part) > UNSHARED else None
            stack = node, plan, parts, at, path, since, mark, stack
            path = path, at, (depth := path[2] + 1)
            if mark and (known := run.known.get(id(part))):
                parts[at] = run.reuse(known, path, stack)
                _, _, _, _, path, _, _, stack = stack
                continue
            node, plan, parts = part, below, inner
            at, count, since = 0, len(inner), run.step
            if depth > deepest:
                deepest = run.refuse_cycle(node, path, stack)
        if since is not run.step:
            node = plan.join(node, parts)
            if plan.is_custom:  # the user's constructor may have made new children
                plan, since = run.plan_at(node, stack), run.step
                parts, at = plan.open(node), 0
                continue
        rules = plan.rules if (prefilter := plan.prefilter) is None else prefilter(node)
        done = node if rules is None else run.first_match(plan, rules, node, path, stack)
        if done is node:
            normal[id(done)] = done
        elif type(done) is Spliced:
            node, plan, parts, at, path, since, _, stack = done.stack
            continue
        elif stack is None or id(done) not in normal:
            node, plan, since = done, run.plan_at(done, stack), run.step
            parts, at = plan.open(node), 0
            continue
        if stack is None:
            return done
        if stack[MARK]:
            run.remember(done, path, stack)
        node, plan, parts, at, path, since, _, stack = stack
        parts[at] = done
        at += 1
