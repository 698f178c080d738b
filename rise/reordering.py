"""Changing the order of loops, by hoisting reductions out of maps."""

from __future__ import annotations

from collections.abc import Sequence

from ..strategies import (
    Failure,
    Strategy,
    combinator,
    identity,
    normalize,
    rule,
    seq,
    topdown,
    try_,
)
from .locations import applied, argument, argument_of, body, fmap, function
from .normal_forms import rnf
from .rules import beta_reduction, fuse_reduce_map, lift_reduce, sequential_reduce, split_first
from .rules.matching import call
from .terms import App, Lambda, Term


@combinator
def reorder(order: Sequence[int]) -> Strategy:
    """Reorder the loops of a nest. In `order`, 1 is the loop that is currently outermost.

    Only reductions move outwards. To swap two maps, use `interchange`.
    """
    if sorted(order) != list(range(1, len(order) + 1)):
        raise ValueError(f"reorder takes each of 1 to {len(order)} once, not {list(order)}")
    # The map that feeds a reduction must move with it, so it is first fused into the operator.
    fuse = applied("reduceSeq", 3) >> try_(argument(split_first)) >> fuse_reduce_map
    prepare = normalize(sequential_reduce | beta_reduction | fuse) >> rnf
    return prepare >> topdown(is_nest(len(order)) >> _arrange(order))


def _arrange(order: Sequence[int]) -> Strategy:
    if len(order) < 2:
        return identity
    first, *others = order
    hoists = [deeper(level, function(lift_reduce)) >> rnf for level in reversed(range(first - 1))]
    inside = deeper(1, _arrange([loop - (loop > first) for loop in others]))
    return seq(deeper(first - 1, is_reduction), *hoists, inside) if hoists else inside


@combinator
def deeper(levels: int, s: Strategy) -> Strategy:
    """Apply `s` to the body of the loop that is `levels` levels down."""
    if levels == 0:
        return s
    inner = deeper(levels - 1, s)
    in_operator = function(function(argument_of("reduceSeq", body(body(inner)))))
    return argument(in_operator) | in_operator | fmap(inner)


@rule(App)
def is_nest(e: App, depth: int) -> Term | Failure:
    """Succeed on a nest of at least `depth` maps and sequential reductions."""
    return e if _depth(e) >= depth else Failure(f"it is not a nest of {depth} loops")


def _depth(e: Term) -> int:
    """Return the depth of the loop nest, along the path that `deeper` follows."""
    depth = 0
    while isinstance(e, App):
        match call(e.argument), call(e):
            case (
                (("reduceSeq", Lambda(_, Lambda(_, inside)), _, _), _)
                | (_, ("reduceSeq", Lambda(_, Lambda(_, inside)), _, _))
                | (_, ("map", Lambda(_, inside), _))
            ):
                e = inside
            case (("reduceSeq", _, _, _), _) | (_, ("reduceSeq", _, _, _)):
                return depth + 1
            case _:
                break
        depth += 1
    return depth


@rule
def is_reduction(e: Term) -> Term | Failure:
    """Succeed on a sequential reduction, or on a function applied to one."""
    for candidate in (e, e.argument) if isinstance(e, App) else ():
        match call(candidate):
            case ("reduceSeq", _, _, _):
                return e
    return Failure("only a reduction can move outwards, and this loop is not one")
