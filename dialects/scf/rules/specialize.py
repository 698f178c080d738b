"""How `specialize` propagates shapes through branches and loops."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ....drivers.mlir.specialize.ops import cast_operands, refined_types
from ....drivers.mlir.specialize.walk import Visit, Walk, pruning_rule, terminators_of, visitor_for
from ....ir import Op
from ....ir.core.history import MID_RULE
from ....ir.mlir.attributes import Type
from ....ir.mlir.kit.refining import common_type
from ....strategies import rule
from ..ops.branches import execute_region, if_, index_switch
from ..ops.checks import only_block
from ..ops.loops import for_, while_
from ..ops.terminators import yield_
from .branches import constant_if, constant_index_switch
from .regions import terminator
from .trip_count import for_trips

pruning_rule(constant_if)
pruning_rule(constant_index_switch)


@pruning_rule
@rule(for_)
def idle_loop(op: Op) -> Op | None:
    """A loop with no iterations => its initial values"""
    return op.replace(op.inits) if for_trips(op) == "none" else None


@visitor_for(if_.op_name, index_switch.op_name, execute_region.op_name)
def refine_branches(walk: Walk, op: Op) -> Visit:
    """Refine each result to the sizes on which all regions agree."""
    conflict = None
    for region in op.regions:
        conflict = yield walk.visit_region(region)
    op = walk.current(op)
    edited, types = walk.unify_terminators(op, terminators_of(op, yield_.op_name), op.head.types)
    walk.commit("refine_branches", walk.set_types(edited, op.results, types))
    return conflict if op.name == execute_region.op_name else None


@visitor_for(for_.op_name)
def refine_for(walk: Walk, op: Op) -> Visit:
    """Refine each loop-carried value to the initial sizes that an iteration preserves."""

    def iteration(types: Sequence[Type]) -> Visit:
        edited = walk.set_types(cast_operands(op, types), only_block(op.body).arguments[1:], types)
        walk.commit("refine_loop", walk.set_types(edited, op.results, types))
        conflict = yield walk.visit_region(op.body)
        return conflict if for_trips(op) else None

    return _invariant(walk, op, iteration)


@visitor_for(while_.op_name)
def refine_while(walk: Walk, op: Op) -> Visit:
    """Like `refine_for`. The results get the types that `scf.condition` forwards."""

    def iteration(types: Sequence[Type]) -> Visit:
        arguments = only_block(op.before).arguments
        walk.commit("refine_loop", walk.set_types(cast_operands(op, types), arguments, types))
        conflict = yield walk.visit_region(op.before)
        test = terminator(walk.current(op.before))
        forwarded = refined_types(test.operands[1:])
        edited = walk.set_types(
            cast_operands(test, forwarded), only_block(op.after).arguments, forwarded
        )
        walk.commit("refine_loop", walk.set_types(edited, op.results, forwarded))
        yield walk.visit_region(op.after)
        return conflict  # type: ignore[no-any-return]

    return _invariant(walk, op, iteration)


def _invariant(walk: Walk, op: Op, iteration: Callable[[Sequence[Type]], Visit]) -> Visit:
    """Assume the initial shapes are invariant. If an iteration changes one, undo and retry."""
    declared = [each.type for each in op.inits]

    def common(*rows: Sequence[Type]) -> list[Type]:
        return list(map(common_type, declared, zip(*rows)))

    start, copies, fired = walk.latest, walk.copies, walk.budget.rewrites
    guess = refined_types(op.inits)
    guess = common(guess, walk.guesses.get(op.ir_slot, guess))
    while True:
        conflict = yield iteration(guess)
        end = terminator(walk.current(op).regions[-1])
        if guess == declared or (kept := common(guess, refined_types(end.operands))) == guess:
            break
        walk.guesses[op.ir_slot] = guess = kept
        walk.rollback(start, copies, fired)
    walk.commit("refine_loop", cast_operands(end, guess))
    listeners = start.ir_version.listeners
    if listeners and listeners.hooks and op.head != walk.current(op).head:
        # The loop is invalid until its terminator is retyped, so verifiers must skip those steps.
        for step in list(walk.latest.ir_version.step.back_to(start.ir_version.step))[1:]:
            if step.events is not None:
                step.events.pending = step.events.pending or MID_RULE
    return conflict  # type: ignore[no-any-return]
