"""Applying patterns in the same order as MLIR's greedy driver."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....drivers.mlir.constants import merge_constants
from ....drivers.mlir.dce import prune
from ....drivers.mlir.fixpoint import ListedRules, Policy, Run, fixpoint
from ....drivers.mlir.worklist import Worklist
from ....drivers.options import Rules, flatten
from ....ir import Failure, Handle, Op, VerifyError, to_text, verify
from ....strategies import Strategy, rule
from ....strategies.budget import Budget
from ....strategies.core import Steps, combinator, primitive
from .loader import patterns_in, patterns_of


class _LastFirst(Worklist):
    """Visits the last op first, as MLIR does, and skips the scope op itself."""

    def __init__(self, scope: Op, post_order: bool, misses: set[int]) -> None:
        super().__init__(scope, post_order, misses)
        self.stack.reverse()

    def __iter__(self) -> Iterator[int]:
        return (slot for slot in super().__iter__() if slot != self.scope)

    def push(self, slots: list[int]) -> None:
        before = len(self.stack)
        super().push(slots)
        self.stack[before:] = self.stack[before:][::-1]


@combinator
def apply(rules: Rules, *, fold: bool = True) -> Strategy:
    """Apply patterns to the ops nested in this op, last first, until none matches. Then verify.

    Dead ops are erased. With `fold`, ops are folded, and constants are merged and hoisted. If the
    program itself contains the patterns, they are removed from it first.
    """
    options = flatten(rules)
    index = ListedRules(options, fold)
    policy = Policy(True, True, fold, _LastFirst)
    texts = {pattern.text for pattern in patterns_of(options)}

    @rule(name="pdl.apply")
    def consume(scope: Op) -> Op:
        now = scope
        for pattern in patterns_in(scope):
            if pattern != scope and to_text(pattern) in texts:
                holder = pattern.ir_revisit(now).erase().parent
                assert holder is not None
                is_empty = holder.name == "builtin.module" and not any(holder.children())
                now = holder.erase() if is_empty and holder != scope.ir_revisit(holder) else holder
        return scope.ir_revisit(now)

    def run(here: Handle, budget: Budget) -> Steps:
        if not isinstance(here, Op) or here.is_vacant:
            return Failure("patterns apply to ops only")
        start: Any = yield consume, here
        scope = _payload(here).ir_revisit(start)
        ready: Any = yield prune >> merge_constants if fold else prune, scope
        drained: Any = yield fixpoint(Run(ready, index, budget), policy), ready
        result = here.ir_revisit(drained)
        if result.ir_version.step is not start.ir_version.step and not result.is_vacant:
            _verify(start, result)
        return result

    return primitive(run)


def _payload(op: Op) -> Op:
    """The op to rewrite: `module @ir` if it is beside `module @patterns`, as in MLIR's tests."""
    modules = {each.sym_name: each for each in op.children() if each.name == "builtin.module"}
    return modules.get("ir", op) if "patterns" in modules else op


def _verify(start: Op, result: Op) -> None:
    """Verify only the final result, since one pattern may repair what another left invalid."""
    try:
        verify(result)
    except VerifyError as error:
        steps = list(result.ir_version.step.back_to(start.ir_version.step))
        near = [error.op, *error.op.children(), *(v.op for v in error.op.operands)]
        for suspects in ({op.ir_slot for op in near[:1] if op}, {op.ir_slot for op in near if op}):
            blamed = (s.rule for s in steps if any(slot in suspects for _, slot in s.where[0]))
            error.rule = error.rule or next(blamed, None)
        if error.rule is None:
            rules = dict.fromkeys(f"'{step.author}'" for step in reversed(steps))
            error.add_note(f"after edits by {', '.join(rules)}")
        raise
