"""The fast path of `try_all`, `normalize`, `innermost` and the drivers on trees: one loop, with no
handles.

It needs plain rules and no listeners. For speed, each of the loops inlines what it does at every
node, and calls `Run` only where a rule may match.
"""

from __future__ import annotations

from ...ir.tree.cursor import Cursor
from ..budget import Budget
from ..first_match import FirstMatch
from .innermost import innermost
from .normaliser import normalised
from .one_pass import one_pass
from .outermost import outermost
from .run import Run, SplicedAtStart


def can_run(step: FirstMatch, here: Cursor) -> bool:
    listeners = here.ir_version.listeners
    is_heard = listeners and (listeners.members or listeners.finish)
    return not (step.takes_place or is_heard or here.is_vacant)


def try_all(step: FirstMatch, start: Cursor, budget: Budget) -> Cursor:
    run = Run(step, start, budget, may_cycle=False)
    try:
        return run.cursor(one_pass(run), start.ir_path, None)
    except SplicedAtStart as spliced:
        return start.ir_revisit(spliced.result)


def normal_form(step: FirstMatch, start: Cursor, budget: Budget, post_order: bool) -> Cursor:
    if post_order and (found := normalised(step.index.rules, start, budget)):  # type: ignore[arg-type]
        result = Cursor(found[0], start.ir_path, start.ir_frame, start.ir_version.after(found[1]))
        if budget.rewrites > budget.check_at_rewrites:
            budget.check(result, shares=True)
        return result
    while not start.is_vacant:
        run = Run(step, start, budget)
        try:
            return run.cursor((innermost if post_order else outermost)(run), start.ir_path, None)
        except SplicedAtStart as spliced:
            start = start.ir_revisit(spliced.result)
    return start
