"""Rules that simplify branches and assertions using what is known of their condition."""

from collections.abc import Iterator

from ....drivers.mlir.folding import simplifies
from ....drivers.mlir.specialize.walk import pruning_rule
from ....ir import Block, Op
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ... import arith
from ..ops import Edge, assert_, br, cond_br, edges_of, switch
from .blocks import only_branch_to
from .dataflow import assume, constant_bool, negated

_MAX_PREDECESSORS = 16


@pruning_rule
@simplifies(assert_)
def true_assertion(op: Op) -> Op | None:
    """assert true => nothing"""
    return op.erase() if constant_bool(op.condition) else None


@pruning_rule
@simplifies(cond_br)
def known_condition(op: Op) -> Op | None:
    """cond_br c, a, b => br a or br b, if c is a constant or an earlier branch decided it"""
    holds = constant_bool(op.condition)
    if holds is None:
        holds = next((not taken for _, taken in _earlier_branches(op)), None)
    return None if holds is None else op.replace(br(*cond_br.edges(op)[not holds]))


@simplifies(cond_br)
def equal_targets(op: Op) -> Op | None:
    """cond_br c, a(x), a(y) => br a(select c, x, y), if x is y or no other op branches to a"""
    (then, first), (otherwise, second) = cond_br.edges(op)
    if then != otherwise or (first != second and len(then.predecessors) > 1):
        return None
    chosen = [x if x == y else arith.select(op.condition, x, y) for x, y in zip(first, second)]
    return op.replace(br(then, chosen))


@simplifies(cond_br)
def negated_branch(op: Op) -> Op | None:
    """cond_br (not c), a, b => cond_br c, b, a"""
    if (condition := negated(op.condition)) is None or negated(condition):
        return None
    (then, first), (otherwise, second) = cond_br.edges(op)
    weights = op.weights and op.weights[::-1]
    edit = CfgEdit(op)
    edit.reshape(op, cond_br(condition, otherwise, then, second, first, weights))
    return edit.finish()


@simplifies(cond_br)
def condition_on_edge(op: Op) -> Op | None:
    """cond_br c, a, b: c => true in a and false in b, if they have no other predecessor"""
    if op.then == op.otherwise:
        return None
    then, otherwise = (b if only_branch_to(b) and b != op.block else None for b in op.successors)
    return assume(op, op.condition, then, otherwise)


@simplifies(switch)
def needless_cases(op: Op) -> Op | None:
    """Remove cases that are unreachable or equal to the default. With one edge left, use `br`."""
    default, *edges = switch.edges(op)
    cases: dict[int, Edge] = {}
    for number, edge in zip(switch.numbers(op), edges):
        cases.setdefault(number, edge)
    known = arith.constant_value(op.flag)
    for earlier, taken in _earlier_branches(op):
        numbers = switch.numbers(earlier)
        if taken:
            known = numbers[taken - 1]
        else:
            for number in numbers:
                cases.pop(number, None)
    if isinstance(known, int):
        return op.replace(br(*cases.get(known, default)))
    cases = {number: edge for number, edge in cases.items() if edge != default}
    if not cases:
        return op.replace(br(*default))
    if len(cases) == len(edges):
        return None
    edit = CfgEdit(op)
    edit.reshape(op, switch(op.flag, default, cases))
    return edit.finish()


def _earlier_branches(op: Op) -> Iterator[tuple[Op, int]]:
    """The earlier branches of the same kind on the same value, each with the edge it took."""
    block: Block | None = op.block
    for _ in range(_MAX_PREDECESSORS):
        earlier = block and only_branch_to(block)
        if not earlier or earlier == op:
            return
        if earlier.name == op.name and earlier.operands[0] == op.operands[0]:
            matches = [
                taken for taken, edge in enumerate(edges_of(earlier)) if edge.target == block
            ]
            if len(matches) == 1:
                yield earlier, matches[0]
        block = earlier.block
