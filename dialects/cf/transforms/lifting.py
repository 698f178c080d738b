"""Hoisting an assertion out of the `scf.if` ops around it."""

from ....drivers.mlir.licm import may_be_poison
from ....ir import Failure, Op
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.store.registry import definition
from ....strategies import rule
from ... import arith
from ..ops import assert_


@rule(assert_, produces=["arith"])
def lift_assertion(op: Op) -> Op | Failure:
    """if p { if q { assert c } } => assert (not p) or (not q) or c; if p { if q {} }

    The assertion moves out of each region in which no earlier op has an effect, can trap or is a
    loop. The ops that compute q and c move too. Each `or` is a select, as q may be poison if not p.
    """
    condition: Operand = op.condition
    true, needed = arith.constant(True), {op.condition}
    moving: list[Op] = []
    top = op
    while not isinstance(passed := _ops_to_pass(top), Failure):
        for earlier in passed:
            if not needed.isdisjoint(earlier.results):
                moving.append(earlier)
                needed.update(value for inner in earlier.walk() for value in inner.operands)
        branch = top.parent
        assert branch is not None
        arms = (condition, true) if top.block == branch.then.entry else (true, condition)
        condition, top = arith.select(branch.condition, *arms), branch
        needed.add(branch.condition)
    if top is op:
        return passed
    for each in [*reversed(moving), op]:
        op = each.ir_with_version(op.ir_version).move(before=top)
    return op.set_operands([condition])


def _ops_to_pass(op: Op) -> list[Op] | Failure:
    """The ops before this one in its `scf.if`, nearest first, if an assertion may pass them."""
    parent = op.parent
    if parent is None or parent.name != "scf.if":
        return Failure("it is not directly in an arm of an 'scf.if'")
    passed, earlier = [], op.previous
    while earlier is not None:
        for inner in earlier.walk():
            if why := _obstacle(inner):
                return Failure(f"it comes after '{inner.name}', which {why}")
        passed.append(earlier)
        earlier = earlier.previous
    return passed


def _obstacle(op: Op) -> str | None:
    """Why an assertion cannot move above this op, or None if it can."""
    known = definition(op.name)
    if op.name == assert_.op_name:
        return "must have its chance to fail first"
    if known is None or known.traits.effects is None:
        return "may have an effect"
    if known.traits.loop:
        return "is a loop"
    if known.traits.effects or known.traits.symbol:
        return "has an effect"
    if not known.traits.terminator and known.can_trap(op):
        return "can trap"
    if op.regions and may_be_poison(op.operands):
        return "may branch on poison"
    return None
