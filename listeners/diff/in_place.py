"""The fast path of a diff: a rewrite that only adds, changes and erases ops without regions.

Nothing moves and no value is renamed then, so one listing serves for both versions, and only the
lines of those ops are printed.
"""

from __future__ import annotations

from math import inf
from operator import attrgetter
from typing import TypeAlias

from ...ir.mlir.store.nodes import BlockNode, OpNode, Tombstone, ValueNode
from ...ir.mlir.store.version import Program
from .hunks import Hunk, Line, hunks_between
from .op_text import Listing

_Gap: TypeAlias = tuple[int, int]
"""A block, and the unchanged op in it that some lines follow, or 0."""

_SHOWN: dict[type, attrgetter[object]] = {
    BlockNode: attrgetter("arguments", "parent", "previous", "order"),
    ValueNode: attrgetter("type", "name", "owner", "index"),
}


def diff_in_place(text: Listing, after: Program, touched: set[int]) -> list[Hunk] | None:
    """The hunks that lead to `after`, to which `text` advances. After None, do not use `text`."""
    if (changed := _changed_ops(text.program, after, touched)) is None:
        return None
    gone, made = changed
    regions = {after.node(op.parent).parent for op in (*gone.values(), *made.values())}
    owners = {region: after.node(region).parent for region in regions}
    layouts = [text.lasting_layout(owner) for owner in owners.values()]
    removed = _lines(text, gone)
    text.advance(after, touched)
    # An op's syntax may depend on what it contains, and may even leave that out.
    for (region, owner), layout in zip(owners.items(), layouts):
        if region not in layout.regions or text.lasting_layout(owner) != layout:
            return None
    added = _lines(text, made)
    gaps = [*removed.keys() | added.keys()]
    if len(gaps) > 1:
        blocks = [(block, 0) for block, _ in gaps]
        outer = text.positions(blocks) if len(set(blocks)) > 1 else [[]] * len(gaps)
        inner = [after.node(above).order + 0.5 if above else -inf for _, above in gaps]
        gaps = [gap for _, gap in sorted(zip([[*a, b] for a, b in zip(outer, inner)], gaps))]
    hunks: list[Hunk] = []
    for gap in gaps:
        above = gap[1] or text.head_of(gap[0])
        hunks += hunks_between(above, removed.get(gap, []), added.get(gap, []))
    return hunks


def _changed_ops(
    before: Program, after: Program, touched: set[int]
) -> tuple[dict[int, OpNode], dict[int, OpNode]] | None:
    """The ops whose lines go, and those whose lines come. None if anything else has changed."""
    gone, made = {}, {}
    for slot in touched:
        was, now = before.node(slot) if slot < before.size else None, after.node(slot)
        if type(was) is type(now) is OpNode:
            if was.parent != now.parent or was.order != now.order or was.name != now.name:
                return None
            if was.regions != now.regions or was.successors != now.successors:
                return None
            if was.head is not now.head or was.operands != now.operands:
                if was.head.types != now.head.types:
                    return None
                gone[slot], made[slot] = was, now
        elif type(was) is OpNode:
            gone[slot] = was
        elif type(now) is OpNode:
            made[slot] = now
        elif not _prints_the_same(was, now):
            return None
    for op in (*gone.values(), *made.values()):
        if op.regions or op.successors or not op.parent:
            return None
    return gone, made


def _prints_the_same(was: object, now: object) -> bool:
    """For a node other than an op. A result that comes or goes is on the line of its op."""
    if type(was) is type(now) and (shown := _SHOWN.get(type(was))):
        return shown(was) == shown(now)
    match was, now:
        case (None, ValueNode(location=None) | Tombstone()) | (ValueNode(location=None), _):
            return True
    return False


def _lines(text: Listing, ops: dict[int, OpNode]) -> dict[_Gap, list[Line]]:
    found: dict[_Gap, list[Line]] = {}
    for slot, op in ops.items():
        if op.previous not in ops:
            lines = found[op.parent, op.previous] = []
            while slot in ops:
                lines += text.layout(slot).lines
                slot = ops[slot].next
    return found
