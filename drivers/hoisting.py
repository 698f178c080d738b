"""Loop-invariant code motion."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.ssa.op import Op
from ..ir.ssa.registry import definition
from ..ir.ssa.value import Value
from ..strategies.core import Strategy, constant
from ..strategies.rules import rule
from .one_shot import one_shot

_REACH = 64
"""How many values the search for poison may look at."""


@rule
def hoist_invariants(op: Op) -> Op | None:
    """loop { x = f(a); ... } => x = f(a); loop { ... }

    if `a` is from outside the loop, and f has no effect and cannot trap: the loop may never turn.
    Branching on poison counts as trapping.
    """
    if not isinstance(op, Op) or not op.traits.loop:
        return None
    loop = op
    for inner in op.children():
        inner = inner._in(loop._version)
        if not inner.traits.terminator and _is_invariant(inner, loop):
            loop = loop._in(inner.move(before=loop)._version)
    return None if loop is op else loop


def _is_invariant(candidate: Op, loop: Op) -> bool:
    for op in candidate.walk():
        known = definition(op.name)
        if not known or known.traits.effects != frozenset() or known.traits.symbol:
            return False
        if not known.traits.terminator and known.can_trap(op):
            return False
        if op.regions and may_be_poison(op.operands):
            return False
        for operand in op.operands:
            home = operand.op or (operand.block and operand.block.parent)
            if home and loop.encloses(home) and not candidate.encloses(home):
                return False
    return True


def may_be_poison(values: Sequence[Value]) -> bool:
    """A function's arguments are taken not to be."""
    found = list(values)
    for value in found:
        if op := value.op:
            known = definition(op.name)
            if not known or known.can_poison(op) or len(found) > _REACH:
                return True
            found += [operand for operand in op.operands if operand not in found]
        elif not (block := value.block) or not block.parent.traits.isolated or block.predecessors:
            return True
    return False


@constant
def loop_invariant_code_motion() -> Strategy:
    """`one_shot(hoist_invariants)`: inner loops go first, so an op rises as far as it can."""
    return one_shot(hoist_invariants)
