"""Rules that simplify ops using the facts that hold at them."""

from ...ir import Op
from ...ir.mlir.kit import Mismatch
from ...ir.mlir.store.registry import definition, is_opaque
from ...strategies import Group, rule
from .. import arith
from .queries import facts_at
from .ranges import width_of


@rule("cf.assert")
def drop_implied_assertion(op: Op) -> Op | None:
    """assert c => nothing, if c is known to hold"""
    return op.erase() if facts_at(op).holds(op.operands[0]) else None


@rule("arith.cmpi")
def decide_comparison(op: Op) -> Op | None:
    """cmpi p, a, b => true or false, if the facts about a and b decide it"""
    truth = facts_at(op).compare(op.predicate, *op.operands)
    return None if truth is None else op.replace(arith.constant(truth, op.type))


@rule
def use_known_constant(op: Op) -> Op | None:
    """f(x) => f(k), if x is known to equal k at f, and f stays valid with that constant"""
    unknown = [
        value
        for value in dict.fromkeys(op.operands)
        if width_of(value.type) and arith.constant_value(value) is None
    ]
    if not unknown:
        return None
    known = facts_at(op)
    numbers = {v: number for v in unknown if (number := known.constant(v)) is not None}
    if not numbers or not _may_insert_before(op):
        return None
    constants = {value: arith.constant(number, value.type) for value, number in numbers.items()}
    result = op.set_operands([constants.get(value, value) for value in op.operands])
    try:
        if found := definition(op.name):
            found.verify(result)
    except Mismatch:  # for example, a step of 0 is invalid as a constant, even in dead code
        return None
    return result


def _may_insert_before(op: Op) -> bool:
    """Whether a constant may be inserted before the op. Its parent may restrict its contents."""
    parent = op.parent
    return parent is not None and not is_opaque(parent.traits) and not parent.traits.terminator


facts = Group("facts", drop_implied_assertion, decide_comparison, use_known_constant)
"""The rules that use facts to drop assertions, decide comparisons and find constants."""
