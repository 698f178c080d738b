"""Loop-invariant code motion."""

from __future__ import annotations

from ..ir.ssa.op import Op
from ..ir.ssa.registry import definition
from ..strategies.core import Strategy, constant
from ..strategies.rules import rule
from .one_shot import one_shot


@rule
def hoist_invariants(op: Op) -> Op | None:
    """loop { x = f(a); ... } => x = f(a); loop { ... }

    if `a` is from outside the loop, and f has no effect and cannot trap: the loop may never turn.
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
        for operand in op.operands:
            home = operand.op or (operand.block and operand.block.parent)
            if home and loop.encloses(home) and not candidate.encloses(home):
                return False
    return True


@constant
def loop_invariant_code_motion() -> Strategy:
    """`one_shot(hoist_invariants)`: inner loops go first, so an op rises as far as it can."""
    return one_shot(hoist_invariants)
