"""`try_all(rules)`, as one loop."""

from __future__ import annotations

from typing import Any

from ...ir.tree.frames import CYCLE_CHECK
from .run import MARK, Run, Spliced, Stack
from .sharing import UNSHARED, holders


def one_pass(run: Run) -> Any:
    """The node at the start, once the rules have been tried at each place, children first."""
    plans = run.plans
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
            if below is None or not ((inner := below.open(part)) or below.rules):
                at += 1
                continue
            mark = (part, run.step) if holders(part) > UNSHARED else None
            stack = node, plan, parts, at, path, since, mark, stack
            path = path, at, (depth := path[2] + 1)
            if mark and (known := run.known.get(id(part))):
                part, inner = run.reuse(known, path, stack), ()
                below = run.finished if known.is_whole else run.plan_at(part, None)
            node, plan, parts = part, below, inner
            at, count, since = 0, len(inner), run.step
            if depth > deepest:
                deepest = run.refuse_cycle(node, path, stack)
        if since is not run.step:
            node = plan.join(node, parts)
            if plan.is_custom:  # the constructor may have made anything
                plan = run.plan_at(node, None)
        elif plan.rules is None and stack is not None and stack[MARK] is None:  # as most nodes are
            node, plan, parts, at, path, since, _, stack = stack
            at += 1
            continue
        rules = plan.rules if (prefilter := plan.prefilter) is None else prefilter(node)
        done = node if rules is None else run.first_match(plan, rules, node, path, stack)
        if type(done) is Spliced:
            node, plan, parts, at, path, since, _, stack = done.stack
            at += done.added
            continue
        if stack is None:
            return done
        if stack[MARK]:
            run.remember(done, path, stack)
        node, plan, parts, at, path, since, _, stack = stack
        parts[at] = done
        at += 1
