"""The bookkeeping that follows a call of a rule's function."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from ..ir.core.errors import IRError
from ..ir.core.handle import Handle
from ..ir.core.history import MID_REWRITE, MID_RULE, Step
from .budget import Budget, Diverged


def conclude(name: str, here: Handle, subject: Any, outcome: Any, budget: Budget) -> Handle:
    """Make the rewrite that a rule's function returned for `subject`, and `record` it."""
    if type(outcome) is bool:
        raise TypeError(f"a rule returns a node, an Op, None or a Failure, not {outcome}")
    return here if outcome is subject else record(name, here, here.ir_replace(outcome), budget)


def record(name: str, here: Handle, result: Handle, budget: Budget) -> Handle:
    """Attribute the edits from `here` to `result` to the rule `name`, and count one rewrite."""
    start, step = here.ir_version.step, result.ir_version.step
    if step is not start:
        if step.previous is not start:
            result = here.ir_finish_rewrite(result)
        if (listeners := here.ir_version.listeners) and listeners.finish:
            result = listeners.finish(here, result)
        step = result.ir_version.step
        if listeners and listeners.hooks:
            for own in step.back_to(start):
                if own.events is not None and own.rule is None:
                    own.events.matched = here.ir_with_listeners(None)
        if step.previous is start:
            step.rule = step.rule or name
        else:
            _attribute(name, list(step.back_to(start)))
        budget.rewrites += 1
        if budget.rewrites > budget.check_at_rewrites:
            budget.check(here)
    return result


def _attribute(name: str, steps: list[Step]) -> None:
    """`steps` is latest first. A step that already has a rule was made by a nested rule."""
    for later, step in pairwise(steps):
        if (events := step.events) is not None:
            is_own = step.rule is None and later.rule is None
            events.pending = MID_REWRITE if is_own else events.pending or MID_RULE
    for step in steps:
        step.rule = step.rule or name


def note_rule(error: Exception, name: str, here: Handle) -> None:
    """Add to an exception which rule raised it, and where."""
    if isinstance(error, IRError):
        error.rule = error.rule or name
    if not isinstance(error, Diverged):
        error.add_note(f"in rule '{name}' at {here.ir_describe()}")
