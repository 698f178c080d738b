"""The canonical form."""

from __future__ import annotations

from ..ir.handle import Handle, Key
from ..ir.kit import OpDef
from ..ir.ssa.op import Op
from ..ir.ssa.registry import definition
from ..strategies.basic import progress, repeat, seq
from ..strategies.budget import Budget
from ..strategies.core import Result, Steps, Strategy, constant
from ..strategies.rules import Rule, rule
from .common import merge_common
from .draining import Policy, drain
from .folding import fold


@rule
def constant_to_right(op: Op) -> Op | None:
    """c op x => x op c, if op commutes, c is a constant and x is not"""
    if len(operands := op.operands) == 2 and (left := operands[0].op) and left.traits.constant:
        right = operands[1].op
        if op.traits.commutative and not (right and right.traits.constant):
            return op.set_operands(operands[::-1])
    return None


class _Simplifications(dict[Key, tuple[Rule, ...]]):
    def __missing__(self, name: Key) -> tuple[Rule, ...]:
        rules: tuple[Rule, ...] = ()
        if known := definition(str(name)):
            folds = known.fold.__func__ is not OpDef.fold.__func__  # type: ignore[attr-defined]
            rules = (constant_to_right,) * known.traits.commutative + (fold,) * folds
            rules += known.simplifications
        self[name] = rules
        return rules


def _apply(here: Handle, budget: Budget) -> Result | Steps:
    if not isinstance(here, Op):
        return here
    return drain(here, _Simplifications(), Policy(dce=True, merge_constants=True), budget)


_simplify = Strategy(_apply, sure=True)


@constant
def canonicalize() -> Strategy:
    """Fold, apply each dialect's simplifications, merge constants and erase dead code, to the end.

    Common subexpressions are merged only where that lets it go further, as in `a + b - (a + b)`.
    So `canonicalize >> cse` leaves nothing for a second run.
    """
    return seq(_simplify, repeat(progress(merge_common) >> progress(_simplify)))
