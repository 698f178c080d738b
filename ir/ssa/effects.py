"""What running an op may do, besides giving its results."""

from __future__ import annotations

from .nodes import OpNode
from .registry import Effect, traits
from .traverse import Get, child_ops

NO_EFFECTS: frozenset[Effect] = frozenset()
READING: frozenset[Effect] = frozenset({"read"})
HARMLESS: frozenset[Effect] = frozenset({"read", "allocate"})


def does_only(get: Get, op: int, allowed: frozenset[Effect]) -> bool:
    """Is it known that the op, and what it runs, have no effects but these?"""
    stack = [op]
    while stack:
        node = get(op := stack.pop())
        known = traits(node.head.name)
        if known.effects is None or not known.effects <= allowed:
            return False
        if node.successors and min(get(b).order for b in node.successors) <= get(node.parent).order:
            return False  # every cycle of blocks has a branch backwards, and may never end
        if known.recursive:
            stack += child_ops(get, op)
    return True


def is_dead(get: Get, op: int) -> bool:
    """Are its results unused, and would nobody notice if it did not run?"""
    node: OpNode = get(op)
    if node.users or not node.parent:
        return False
    known = traits(node.head.name)
    if known.effects is None or known.terminator or known.symbol:
        return False
    for result in range(op + 1, op + len(node.head.types)):
        if get(result).users:
            return False
    return does_only(get, op, HARMLESS) if known.recursive else known.effects <= HARMLESS
