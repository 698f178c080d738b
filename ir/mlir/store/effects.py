"""The side effects of ops."""

from __future__ import annotations

from typing import TypeAlias

from ..attributes import DictionaryAttr
from .nodes import OpNode
from .registry import DECLARED_PURE, Effect, refined, traits
from .traverse import Get, first_ops, parent_op
from .version import Program

NO_EFFECTS: frozenset[Effect] = frozenset()
READING: frozenset[Effect] = frozenset({"read"})
REMOVABLE: frozenset[Effect] = frozenset({"read", "allocate"})

Known: TypeAlias = dict[int, frozenset[Effect] | None]
"""Earlier answers of `effects_of` for ops with regions. With them, a nest is walked only once."""


def effects_of(
    get: Get, op: int, allowed: frozenset[Effect], version: Program, nested: Known | None = None
) -> frozenset[Effect] | None:
    """The effects of the op and of what it runs, or None if it may have others than `allowed`.

    `version` is the program that `get` reads, or the one from which an editor started.
    """
    found, stack = NO_EFFECTS, [op]
    while stack:
        slot = stack.pop()
        while slot:
            node = get(slot)
            known = traits(node.head.name)
            effects = known.effects
            is_answered = nested is not None and slot in nested and slot != op
            if nested and is_answered:
                effects = nested[slot]
            elif node.head.name in refined:
                effects = refined[node.head.name].ir_effects_at(version, slot)
            if effects is None or not effects <= allowed:
                if nested is not None and slot != op:
                    _note_enclosing(get, slot, op, nested)
                return None
            if effects:
                found |= effects
            if node.successors and _is_back_edge(get, node):
                return None  # every cycle of blocks has a branch backwards, and may never end
            if known.recursive and not is_answered:
                stack += first_ops(get, node)
            slot = node.next if slot != op else 0
    return found


def _note_enclosing(get: Get, op: int, outermost: int, nested: Known) -> None:
    """Note that the ops around `op` have its effects, if only their effects keep them alive."""
    while op != outermost:
        head = get(op := parent_op(get, op)).head
        known = traits(head.name)
        if not (head.types or known.terminator or known.symbol or known is DECLARED_PURE):
            nested[op] = None


def _is_back_edge(get: Get, branch: OpNode) -> bool:
    return bool(min(get(block).order for block in branch.successors) <= get(branch.parent).order)


def must_stay(get: Get, op: int) -> bool:
    """Whether an op that was declared pure may be there for something other than its results.

    Without a definition, it may be a symbol, a container or the terminator of its block.
    """
    node: OpNode = get(op)
    head = node.head
    properties = head.properties if isinstance(head.properties, DictionaryAttr) else ()
    if not head.types or "sym_name" in {*properties, *head.attributes}:
        return True
    return not node.next and not traits(get(parent_op(get, op)).head.name).graph


def is_dead(get: Get, op: int, version: Program, nested: Known | None = None) -> bool:
    """Whether its results are unused, and it has no effect that can be observed.

    A caller that erases every dead op may share `nested` between calls, even across edits: an op
    that is noted there is dead as soon as it loses its effects.
    """
    node: OpNode = get(op)
    if node.users or not node.parent:
        return False
    known = traits(node.head.name)
    is_refined = node.head.name in refined
    if (known.effects is None and not is_refined) or known.terminator or known.symbol:
        return False
    if known is DECLARED_PURE and must_stay(get, op):
        return False
    for result in range(op + 1, op + len(node.head.types)):
        if get(result).users:
            return False
    if known.recursive or is_refined or known.effects is None:
        return effects_of(get, op, REMOVABLE, version, nested) is not None
    return known.effects <= REMOVABLE
