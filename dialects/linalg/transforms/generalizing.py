"""Rewriting a structured op as a `generic`, with its loops in the same order or another."""

from itertools import combinations

from ....ir import Failure, Op
from ....ir.core.scalars import from_numpy
from ....strategies import Rule
from ....strategies.core import makes_strategies
from ....strategies.rules import rule
from ..ops import generic, index
from ..structured import Structured, projection
from .bodies import as_generic, reindexed
from .ordering import why_ordered


@rule(Structured)
def generalize(op: Op) -> Op | Failure:
    """op(x, into y) => generic(x, into y), with the same maps, loops and body"""
    if op.name == generic.op_name:
        return Failure("it is a 'linalg.generic' already")
    return op.replace(as_generic(op, op.operands, op.body))


@makes_strategies
def interchange(*order: int) -> Rule:
    """op(x, into y) => generic(x, into y), whose loop `i` is loop `order[i]` of the op

    if the iterations may be reordered: see `tile`.
    """
    loops = [from_numpy(each) for each in order]
    if not all(type(each) is int for each in loops):
        raise TypeError(f"interchange() takes the numbers of loops, not {loops}")
    if sorted(loops) != (wanted := list(range(len(loops)))):
        raise ValueError(f"interchange() takes a permutation of {wanted}, not {loops}")
    return _interchange(*loops)  # type: ignore[return-value]


@rule(Structured, name="interchange")
def _interchange(op: Op, *order: int) -> Op | Failure:
    """Put the loops of a structured op in this order: see `interchange`."""
    kinds = op.iterator_types
    if len(order) != len(kinds):
        return Failure(f"the order has {len(order)} loops, but the op has {len(kinds)}")
    swaps = [(b, a) for a, b in combinations(order, 2) if a > b]
    if not swaps:
        return op
    if reason := why_ordered(op, swaps):
        return Failure(reason)
    old_loops = projection(len(order), map(order.index, range(len(order))))
    new = as_generic(
        op,
        op.operands,
        reindexed(op, lambda loop: index(order.index(loop))),
        indexing_maps=[each.compose(old_loops) for each in op.indexing_maps],
        iterator_types=[kinds[loop] for loop in order],
    )
    return op.replace(new)
