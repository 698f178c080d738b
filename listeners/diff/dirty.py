"""Which ops and blocks may read differently, or stand elsewhere, after some edits."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode, ValueNode
from ...ir.mlir.text.names import linked
from .hunks import rising
from .ops import Sheet


def suspects(old: Sheet, new: Sheet, touched: set[int], modified: set[int]) -> set[int]:
    """All other ops and blocks keep their lines, and the order that they have among themselves.

    `touched` has each slot whose node was written, and `modified` the ops that listeners hear of.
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
    for sheet in old, new:
        found |= _subtrees(sheet, moved)
    found.update([user for slot in sorted(found) for user in _misled(old, new, slot)])
    for sheet in old, new:
        found.update([_owner(sheet, slot) for slot in found if sheet.has(slot)])
    for sheet in old, new:
        # An op's syntax decides whether its entry blocks have labels.
        nodes = [sheet.program.node(slot) for slot in found if sheet.has(slot)]
        regions = (region for node in nodes if type(node) is OpNode for region in node.regions)
        found.update(sheet.program.node(region).first for region in regions)
    for slot in sorted(found):
        if old.has(slot) and new.has(slot) and _has_shuffled_regions(old, new, slot):
            found |= _subtrees(old, [slot]) | _subtrees(new, [slot])
    return found - {0}


def _place(node: Any) -> object:
    return (node.parent, node.order) if type(node) is RegionNode else node.parent


def _content(node: Any) -> object:
    if type(node) is OpNode:
        return node.head, node.operands, node.regions, node.successors, node.name
    return (node.arguments, not node.previous) if type(node) is BlockNode else node.first


def _reordered(
    old: Sheet, new: Sheet, slots: list[int], touched: set[int], modified: set[int]
) -> set[int]:
    """Those that must move for the touched members of one list to get into their new order."""
    was, now = old.program.node, new.program.node
    slots = sorted(slots, key=lambda slot: was(slot).order)

    def freedom(slot: int) -> int:
        # To move a node is to touch its neighbours, so one beside an untouched node stayed.
        if any(each and each not in touched for each in (now(slot).previous, now(slot).next)):
            return 0
        return 2 if slot in modified else 1

    kept: set[int] = set()
    for allowed in range(3):
        olds, news = (sorted(read(slot).order for slot in kept) for read in (was, now))
        fitting = [
            (slot, now(slot).order)
            for slot in slots
            if freedom(slot) == allowed
            and bisect_left(olds, was(slot).order) == bisect_left(news, now(slot).order)
        ]
        kept.update(slot for slot, _ in rising(fitting))
    return set(slots) - kept


def _subtrees(sheet: Sheet, slots: Iterable[int]) -> set[int]:
    found: set[int] = set()
    pending = list(slots)
    while pending:
        if (slot := pending.pop()) not in found:
            found.add(slot)
            node = sheet.program.node(slot)
            if type(node) is OpNode:
                pending += node.regions
            else:
                pending += (each for each, _ in linked(sheet.program, node.first))
    return found


def _misled(old: Sheet, new: Sheet, slot: int) -> Iterator[int]:
    """The users of what an op or a block defines, if that has another name or type now."""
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


def _owner(sheet: Sheet, slot: int) -> int:
    """The op around this, whose syntax may depend on what is directly in it."""
    node = sheet.program.node
    owner: int = node(slot).parent
    while owner and type(node(owner)) is not OpNode:
        owner = node(owner).parent
    return owner


def _has_shuffled_regions(old: Sheet, new: Sheet, slot: int) -> bool:
    """Custom syntax may put regions in another order than the generic form does."""
    node = new.program.node(slot)
    if type(node) is not OpNode or len(node.regions) < 2:
        return False
    was, now = old.layout(slot).regions, new.layout(slot).regions
    return [r for r in was if r in now] != [r for r in now if r in was]
