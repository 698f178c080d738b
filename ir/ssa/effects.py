"""What running an op may do, besides giving its results."""

from __future__ import annotations

from .nodes import OpNode
from .registry import traits
from .traverse import Get, child_ops

_HARMLESS = frozenset({"read", "allocate"})


def is_dead(get: Get, op: int) -> bool:
    """Are its results unused, and would nobody notice if it did not run?"""
    node: OpNode = get(op)
    if node.users or not node.parent:
        return False
    if any(get(result).users for result in range(op + 1, op + len(node.head.types))):
        return False
    known = traits(node.head.name)
    if known.terminator or known.symbol:
        return False
    stack = [op]
    while stack:
        known = traits(get(op := stack.pop()).head.name)
        if known.effects is None or not known.effects <= _HARMLESS:
            return False
        if known.recursive:
            stack += child_ops(get, op)
    return True
