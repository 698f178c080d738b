"""The driver that runs to a fixed point."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..ir.events import Listener
from ..ir.handle import Handle
from ..ir.ssa.editor import Editor
from ..ir.ssa.effects import is_dead
from ..ir.ssa.nodes import OpNode
from ..ir.ssa.op import Op
from ..ir.tree.cursor import Cursor
from ..strategies.basic import limited, observe
from ..strategies.budget import Budget, Laps
from ..strategies.core import Result, Steps, Strategy, combinator
from ..strategies.fused import can_fuse, fused_innermost
from ..strategies.normal_forms import sweeping
from ..strategies.rules import RuleIndex
from .choosing import Rules, attempt, first_edit, flatten
from .worklist import Worklist


@combinator
def greedy(
    rules: Rules,
    *,
    dce: bool = True,
    max_steps: int | None = None,
    listeners: Iterable[Listener] = (),
) -> Strategy:
    """Apply the rules here and below until none makes an edit anywhere. It never fails.

    Children come before their parents, and at each place the first rule that makes an edit wins.
    On SSA, ops that are unused and have no effect are erased too, unless `dce` is false.
    """
    step = first_edit(rules)
    on_trees, index = sweeping(step, post_order=True), RuleIndex(flatten(rules))

    def apply(here: Handle, budget: Budget) -> Result | Steps:
        if isinstance(here, Op):
            return _drain(here, step, index, dce, budget)
        if step._rules is not None and isinstance(here, Cursor) and can_fuse(here):
            return fused_innermost(here, step._rules, budget, first_edit=True)
        return on_trees._apply(here, budget)

    made = limited(Strategy(apply, local=step._local, sure=True), max_steps)
    return observe(made, *listeners) if listeners else made


def _drain(start: Op, step: Strategy, index: RuleIndex, dce: bool, budget: Budget) -> Steps:
    """The worklist brings back what is near an edit. But a rule may look further than that, so
    only a whole round without an edit shows that the fixed point has been reached."""
    latest, laps, audience = start, Laps(budget), start._version.audience
    # Going through the machine costs a fifth more, and matters only to listeners and compounds.
    is_direct = step._rules is not None and not (audience and audience.call.is_heard)
    while not (scope := start._revisit(latest)).is_vacant:
        version, work = latest._version, Worklist(scope)
        for slot in work:
            op = Op(version, slot)
            node = op._node
            if type(node) is not OpNode:
                continue
            result: Any = None
            if dce and not node.users and is_dead(version.node, slot):
                result = _erase(op, budget) if is_direct else (yield _ERASE, op)
            elif rules := index[node.head.name]:
                result = attempt(rules, op, budget) if is_direct else (yield step, op)
                if result and budget.wary:
                    laps.add(result)
            if result:
                work.add_neighbours(version, result._version)
                latest, version = result, result._version
        if version.step is scope._version.step:
            break
    return start._revisit(latest)


def _erase(here: Any, budget: Budget) -> Op:
    editor = Editor(here._version, here._slot, "dce")
    editor.erase(here._slot)
    return Op(editor.commit(), here._slot)


_ERASE = Strategy(_erase)
"""Not a rule, since it always ends and so does not count towards `max_steps`."""
