"""`repeat(topdown(progress(rules)))`, as one loop.

After an edit, an ancestor is rebuilt and tried again only if the rules might now match it. If its
prefilter left no rule to call, that needs an edit within the prefilter's reach. If a rule was
called and failed and `looks_far`, or if its constructor is the user's, any edit below it is enough.
`Run.top` is the depth of the highest ancestor of that second kind.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from ...ir.tree.frames import CYCLE_CHECK
from ...ir.tree.paths import Path
from .plans import Plan
from .prefilter import Rules
from .replay import one_by_one
from .run import MARK, NOWHERE, Run, Spliced, Stack
from .sharing import UNSHARED, Known, holders

_Place: TypeAlias = tuple[Any, Path, Stack]
_Candidates: TypeAlias = "tuple[Plan, Any, Path, Stack, _Candidates] | None"
"""A cons list of places, each with its plan."""


def outermost(run: Run) -> Any:
    """The normal form of the node at the start."""
    normal: dict[int, Any] = {}
    run.log = []
    node, path, is_normal = run.start.node, run.start.ir_path, False
    while not is_normal:
        run.top = NOWHERE
        edit = _rewrite_first(run, (run.plan_at(node, None), node, path, None, None))
        node, is_normal = (edit[0], False) if edit else _below(run, node, normal)
    return node


def _below(run: Run, node: Any, normal: dict[int, Any]) -> tuple[Any, bool]:
    """Rewrite inside the node at the start, until it is normal or has itself been replaced."""
    stack: Stack = None
    plans, data = run.plans, run.shapes.data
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
            mark = (part, run.step) if holders(part) > UNSHARED else None
            stack = node, plan, parts, at, path, since, mark, stack
            path = path, at, (depth := path[2] + 1)
            if mark and (known := run.known.get(id(part))):
                done, path, stack = _again(run, known, path, stack)
            elif (rules := below.prefilter(part) if below.prefilter else below.rules) and (
                edit := _rewrite(run, below, rules, part, path, stack)
            ):
                done, path, stack = _above(run, edit)
            else:
                node, plan, parts = part, below, inner
                at, since = 0, run.step
                if depth > deepest:
                    deepest = run.refuse_cycle(node, path, stack)
                continue
            is_normal = False
        else:
            done, is_normal = node if since is run.step else plan.join(node, parts), True
        if stack is None:
            return done, is_normal
        if stack[MARK] and type(done) is not Spliced:
            run.remember(done, path, stack)
        node, plan, parts, at, path, since, _, stack = stack
        if path[2] < run.top:
            run.top = NOWHERE
        if is_normal:
            parts[at] = normal[id(done)] = done
            at += 1
        elif type(done) is not Spliced:
            parts[at] = done


def _again(run: Run, known: Known, path: Path, stack: Stack) -> _Place:
    """Repeat the edits to a shared node, until one lets a rule apply above it."""
    for each in one_by_one(run, known):
        edit = _above(run, (run.reuse(each, path, stack), path, stack))
        if edit[1] is not path or type(edit[0]) is Spliced:
            break
    return edit


def _above(run: Run, edit: _Place) -> _Place:
    """Try the ancestors that an edit might affect, from the highest, until none is rewritten.

    It returns the highest place that has a new node.
    """
    budget = run.budget
    while (goal := _highest_affected(run, edit)) < edit[1][2]:
        node, path, stack = edit
        candidates: _Candidates = None
        while path[2] > goal:
            value, plan, parts, at, path, _, _, stack = stack  # type: ignore[misc]
            if type(node) is not Spliced:
                parts[at] = node
            node = plan.join(value, parts)
            budget.work += 1
            if plan.is_custom:  # the user's constructor may have made anything
                edit, candidates = (node, path, stack), None
                goal = _highest_affected(run, edit)
            else:
                candidates = plan, node, path, stack, candidates
        if plan.warm_up > 0:  # a prefilter may also save the climb, even if the class is rare
            plan.warm_up = max(0, plan.warm_up - (edit[1][2] - path[2]))
        if budget.work > budget.check_at_work:
            budget.check(run.cursor(node, path, stack), shares=True)
        run.top = NOWHERE
        if (higher := _rewrite_first(run, candidates)) is None:
            break
        edit = higher
    return edit


def _highest_affected(run: Run, edit: _Place) -> int:
    """The depth of the highest ancestor to try again. If there is none, that of the edit."""
    _, (_, _, depth), stack = edit
    height, reach, highest = 0, run.reach, depth
    while height < reach and stack is not None:
        plan = stack[1]
        height += plan.height
        if plan.reach >= height and plan.reach:
            highest = stack[4][2]
        stack = stack[7]
    return highest if highest < run.top else run.top


def _rewrite_first(run: Run, candidates: _Candidates) -> _Place | None:
    while candidates is not None:
        plan, node, path, stack, candidates = candidates
        rules = plan.rules if (prefilter := plan.prefilter) is None else prefilter(node)
        if rules is not None and (edit := _rewrite(run, plan, rules, node, path, stack)):
            return edit
    return None


def _rewrite(
    run: Run, plan: Plan, rules: Rules, node: Any, path: Path, stack: Stack
) -> _Place | None:
    if (new := run.first_match(plan, rules, node, path, stack)) is node:
        if path[2] < run.top and (plan.looks_far is None or plan.looks_far(node)):
            run.top = path[2]
        return None
    if type(new) is Spliced:  # it may have taken its parent with it
        stack = _, _, _, at, above, *_ = new.stack
        path = above, at, above[2] + 1
    return new, path, stack
