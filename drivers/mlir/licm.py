"""Loop-invariant code motion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import define

from ...ir.mlir.ssa.op import Op
from ...ir.mlir.ssa.value import Value
from ...ir.mlir.store.effects import must_stay
from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.registry import DECLARED_PURE, definition, traits
from ...ir.mlir.store.traverse import Get, child_ops, definer
from ...strategies.core import Strategy, constant
from .batch import REPAIRS, Batch, batched

_MAX_POISON_SEARCH = 64
"""How many values the search for poison may look at."""


@define
class _Level:
    """One level of nesting around the current op. Level 0 is outside the op being optimised."""

    op: int
    unseen: Iterator[int]
    limit: int
    """The outermost level that an op can reach from here by leaving only loops."""
    is_in_loop: bool
    needs: int = 0
    """A bit for each level that defines a value which is used here."""
    is_safe: bool = True
    """Whether every op here is speculatable: safe to run where it would not have run."""


def _hoist(batch: Batch, top: int) -> Iterator[None]:
    """One post-order walk. An op moves once, straight to the level where it belongs."""
    start = batch.editor.base
    levels, depths = [_Level(0, iter([top]), 0, False)], {}
    while True:
        get, level = batch.editor.get, levels[-1]
        if op := next(level.unseen, 0):
            if get(op).regions:
                depths[op] = len(levels)
                levels.append(_enter(get, op, level, len(levels)))
                continue
            needs, is_safe = 0, True
        elif level.op:
            op, needs, is_safe = levels.pop().op, level.needs, level.is_safe
            level = levels[-1]
        else:
            return
        if not level.is_in_loop:
            continue
        handle = Op(start, op)
        if not (is_safe and _is_safe(handle)):
            level.is_safe = False
            continue
        needs &= (1 << len(levels)) - 1  # what is defined inside it moves with it
        for value in get(op).operands:
            needs |= 1 << depths.get(_enclosing_op(get, value), 0)
        depth = max(level.limit, needs.bit_length() - 1)
        stays = must_stay(get, op) if handle.traits is DECLARED_PURE else handle.traits.terminator
        if depth < len(levels) - 1 and not stays:
            loop, level = get(levels[depth + 1].op), levels[depth]
            batch.editor.move(op, loop.parent, loop.previous)
            yield
        level.needs |= needs


def _enter(get: Get, op: int, outer: _Level, depth: int) -> _Level:
    node = get(op)
    known = traits(node.head.name)
    can_be_left = known.loop and not known.isolated and node.parent != 0
    limit = outer.limit if can_be_left else depth
    return _Level(op, iter(list(child_ops(get, op))), limit, can_be_left or outer.is_in_loop)


def _enclosing_op(get: Get, value: int) -> int:
    """The op in whose regions a value is defined."""
    node = get(definer(get, value))
    block = get(node.parent) if type(node) is OpNode else node
    return int(get(block.parent).parent)


def _is_safe(op: Op) -> bool:
    """Whether it is speculatable, not counting the ops nested in it."""
    known, assumed = definition(op.name), op.traits
    if (known.own_effects(op) if known else assumed.effects) != frozenset() or assumed.symbol:
        return False
    if known and not assumed.terminator and known.can_trap(op):
        return False
    return not (op.regions and may_be_poison(op.operands))


def may_be_poison(values: Sequence[Value]) -> bool:
    """Whether any may be poison. A function's arguments are assumed not to be."""
    found = list(values)
    for value in found:
        if op := value.op:
            known = definition(op.name)
            if not known or known.can_poison(op) or len(found) > _MAX_POISON_SEARCH:
                return True
            found += [operand for operand in op.operands if operand not in found]
        elif not (block := value.block) or not block.parent.traits.isolated or block.predecessors:
            return True
    return False


@constant
def loop_invariant_code_motion() -> Strategy:
    """loop { x = f(a); ... } => x = f(a); loop { ... }, out of as many loops as possible

    if `a` is from outside the loop, and f has no effect and cannot trap, since the loop may have no
    iterations. Branching on poison counts as trapping.
    """
    return batched("hoist_invariants", _hoist, REPAIRS)
