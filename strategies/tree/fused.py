"""The fast path of `normalize`, `innermost` and `greedy` on trees: one loop, with no handles.

It needs plain rules and no listeners. For speed, each of the two loops inlines what it does
at every node, and calls `Run` only where a rule may match.
"""

from __future__ import annotations

from ...ir.tree.cursor import Cursor
from ..budget import Budget
from ..first_match import FirstMatch
from .innermost import innermost
from .outermost import outermost
from .run import Run


def can_run(step: FirstMatch, here: Cursor) -> bool:
    listeners = here.ir_version.listeners
    return not step.takes_place and not (listeners and (listeners.members or listeners.finish))


def normal_form(step: FirstMatch, start: Cursor, budget: Budget, post_order: bool) -> Cursor:
    run = Run(step, start, budget)
    return run.cursor((innermost if post_order else outermost)(run), start.ir_path, None)
