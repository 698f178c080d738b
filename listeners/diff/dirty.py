"""Finding the ops and blocks whose text or position may have changed in some edits."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ...ir.core.subsequences import longest_increasing
from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode, ValueNode
from ...ir.mlir.text.names import linked
from .op_text import Listing


def dirty_slots(
    old: Listing, new: Listing, touched: set[int], modified: set[int]
) -> tuple[set[int], set[int]]:
    """The slots that must be printed again. All others keep their text and their relative order.

    `touched` has each slot whose node was written, and `modified` each op with a "modify" event.
    The second set has those of the slots that use a value or a block with a new name or type.
    """
    found: set[int] = set()
    moved: list[int] = []
    siblings: defaultdict[int, list[int]] = defaultdict(list)
    for slot in touched:
        was = old.program.node(slot) if slot < old.program.size else None
        now = new.program.node(slot)
        if type(now) is ValueNode:
            if was is None or (was.type, was.name) != (now.type, now.name):
                found.add(now.owner)
        elif not (old.has(slot) and new.has(slot)):
            found.add(slot)
        elif was is None or _place(was) != _place(now):
            moved.append(slot)
        else:
            if type(now) is not RegionNode:
                siblings[now.parent].append(slot)
            if _content(was) != _content(now):
                found.add(slot)
    for slots in siblings.values():
        moved += _reordered(old, new, slots, touched, modified)
    for text in old, new:
        found |= _subtrees(text, moved)
    users = {user for slot in sorted(found) for user in _affected_users(old, new, slot)}
    found |= users
    for text in old, new:
        found.update([_owner(text, slot) for slot in found if text.has(slot)])
    for text in old, new:
        # An op's syntax decides whether its entry blocks have labels.
        nodes = [text.program.node(slot) for slot in found if text.has(slot)]
        regions = (region for node in nodes if type(node) is OpNode for region in node.regions)
        found.update(text.program.node(region).first for region in regions)
    for slot in sorted(found):
        if old.has(slot) and new.has(slot) and _regions_reordered(old, new, slot):
            found |= _subtrees(old, [slot]) | _subtrees(new, [slot])
    return found - {0}, users


def _place(node: Any) -> object:
    return (node.parent, node.order) if type(node) is RegionNode else node.parent


def _content(node: Any) -> object:
    if type(node) is OpNode:
        return node.head, node.operands, node.regions, node.successors, node.name
    return (node.arguments, not node.previous) if type(node) is BlockNode else node.first


def _reordered(
    old: Listing, new: Listing, slots: list[int], touched: set[int], modified: set[int]
) -> set[int]:
    """Which of the touched siblings `slots` count as moved, to account for their new order."""
    was, now = old.program.node, new.program.node
    slots = sorted(slots, key=lambda slot: was(slot).order)

    def likelihood(slot: int) -> int:
        # Moving a node touches its neighbours, so a node next to an untouched one did not move.
        if any(each and each not in touched for each in (now(slot).previous, now(slot).next)):
            return 0
        return 2 if slot in modified else 1

    kept: set[int] = set()
    for allowed in range(3):
        olds, news = (sorted(read(slot).order for slot in kept) for read in (was, now))
        fitting = [
            (slot, now(slot).order)
            for slot in slots
            if likelihood(slot) == allowed
            and bisect_left(olds, was(slot).order) == bisect_left(news, now(slot).order)
        ]
        kept.update(slot for slot, _ in longest_increasing(fitting))
    return set(slots) - kept


def _subtrees(text: Listing, slots: Iterable[int]) -> set[int]:
    found: set[int] = set()
    pending = list(slots)
    while pending:
        if (slot := pending.pop()) not in found:
            found.add(slot)
            node = text.program.node(slot)
            if type(node) is OpNode:
                pending += node.regions
            else:
                pending += (each for each, _ in linked(text.program, node.first))
    return found


def _affected_users(old: Listing, new: Listing, slot: int) -> Iterator[int]:
    """The users of a block, or of the values of an op or block, whose name or type has changed."""
    if not (old.has(slot) and new.has(slot)):
        return
    was, now = old.program.node, new.program.node
    node = now(slot)
    values: Iterable[int] = ()
    if type(node) is OpNode:
        values = range(slot, slot + len(node.head.types))
    elif type(node) is BlockNode:
        values = (value for value in node.arguments if value < old.program.size)
        if node.users and old.names.label(slot) != new.names.label(slot):
            yield from node.users
    for value in values:
        if (was(value).type, old.names.value(value)) != (now(value).type, new.names.value(value)):
            yield from now(value).users


def _owner(text: Listing, slot: int) -> int:
    """The enclosing op. Its custom syntax may depend on what it directly contains."""
    node = text.program.node
    owner: int = node(slot).parent
    while owner and type(node(owner)) is not OpNode:
        owner = node(owner).parent
    return owner


def _regions_reordered(old: Listing, new: Listing, slot: int) -> bool:
    """Whether other regions print, or in a new order, as when an op goes to the generic form."""
    node = new.program.node(slot)
    if type(node) is not OpNode or not node.regions:
        return False
    was, now = old.layout(slot).regions, new.layout(slot).regions
    if any(old.has(r) and old.program.node(r).first for r in was.keys() ^ now.keys()):
        return True
    return [r for r in was if r in now] != [r for r in now if r in was]
