"""`innermost` for plain rules on a tree that nobody is listening to: one loop, and no handles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..ir.failure import Failure
from ..ir.history import Step, Version
from ..ir.tree.cursor import CYCLE_CHECK, Cursor, Frame, refuse_cycle
from ..ir.tree.shapes import SHAPES
from .budget import Budget
from .rules import Rule, RuleIndex, blame


def can_fuse(here: Cursor) -> bool:
    audience = here._version.audience
    return audience is None or not (audience.listeners or audience.finish)


def fused_innermost(
    start: Cursor, rules: Sequence[Rule], budget: Budget, first_edit: bool
) -> Cursor:
    """With `first_edit`, a rule that succeeds without an edit does not hide the rules after it."""
    index, shapes = RuleIndex(rules), SHAPES
    normal: dict[int, Any] = {}
    stack: list[tuple[Any, ...]] = []
    node, path, step = start._node, start._path, start._version.step
    while True:
        if path[2] & CYCLE_CHECK == CYCLE_CHECK:
            refuse_cycle(_cursor(start, stack, node, path, step)._frame)
        shape = shapes[type(node)]
        parts = shape.split(node) if shape is not None else ()
        pending = enumerate(parts)
        changed: list[Any] | None = None
        while True:
            for at, part in pending:
                if shapes[type(part)] is not None and id(part) not in normal:
                    stack.append((node, shape, parts, pending, changed, path, at))
                    node, path = part, (path, at, path[2] + 1)
                    break
            else:
                if changed is not None:
                    assert shape is not None
                    node = shape.join(node, changed)
                    if shape.is_custom:
                        break  # the user's constructor may have made new children
                old = node
                if (shape is not None and shape.is_node) or not stack:
                    for rule in index[type(node)]:
                        try:
                            new = rule.function(old)
                            if new is None or type(new) is Failure:
                                continue
                            node = Cursor._meant_by(new)
                        except Exception as error:
                            blame(error, rule.name, _cursor(start, stack, old, path, step))
                            raise
                        if node is not old or not first_edit:
                            break
                if node is not old:
                    budget.fired += 1
                    if budget.fired > budget.next_fired:
                        budget.review(_cursor(start, stack, old, path, step))
                    step = Step(step, path)
                    step.rule = rule.name
                    if id(node) not in normal:
                        break
                normal[id(node)] = done = node
                if not stack:
                    return _cursor(start, stack, node, path, step)
                node, shape, parts, pending, changed, path, at = stack.pop()
                if done is not parts[at]:
                    changed = changed or list(parts)
                    changed[at] = done
                continue
            break


def _cursor(
    start: Cursor, stack: list[tuple[Any, ...]], node: Any, path: Any, step: Step
) -> Cursor:
    """The handle for where the loop has got to."""
    frame, version = start._frame, start._version
    for value, shape, parts, _, changed, _, _ in stack:
        changes: Any = None
        for at, part in enumerate(changed or ()):
            changes = changes if part is parts[at] else (at, part, changes)
        frame = Frame(frame, value, shape, parts, changes, {})
    return Cursor(node, path, frame, Version(step, version.labels, version.audience))
