"""Normal forms for plain rules on a tree that nobody is listening to: one loop, and no handles.

Each loop spells out all that it does for a node, and calls on `Run` only for what is rarer.
"""

from __future__ import annotations

from ...ir.tree.cursor import Cursor
from ..budget import Budget
from ..rules import RuleIndex
from .innermost import innermost
from .outermost import outermost
from .run import Run


def can_fuse(here: Cursor) -> bool:
    listeners = here.ir_version.listeners
    return listeners is None or not (listeners.members or listeners.finish)


def normal_form(
    start: Cursor, rules: RuleIndex, budget: Budget, post_order: bool, first_edit: bool
) -> Cursor:
    """With `first_edit`, a rule that succeeds without an edit does not hide the rules after it."""
    run = Run(start, rules, budget, first_edit)
    return run.cursor((innermost if post_order else outermost)(run), start.ir_path, None)
