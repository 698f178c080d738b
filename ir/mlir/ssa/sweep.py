"""Reaching a normal form on SSA without rescanning.

A rule can look anywhere, so each failed attempt is watched, and it is repeated only once something
that it read has changed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from math import inf
from operator import attrgetter
from typing import Any, TypeAlias

from ...core.handle import Key, Sweep
from ..store.lens import Lens
from ..store.nodes import BlockNode, OpNode, RegionNode, Tombstone, ValueNode
from ..store.traverse import Get, members, nested_ops
from ..store.version import Program
from .op import Op

# What was read is a slot and an aspect of it, as `4 * slot + aspect`.
_CONTENT, _LINKS, _USES = range(3)
_EVERYTHING = 0

_ASPECTS = {
    OpNode: (
        attrgetter("head", "operands", "regions", "successors", "name", "location"),
        attrgetter("parent", "previous", "next", "order"),
    ),
    ValueNode: (attrgetter("type", "index", "name"), attrgetter("owner")),
    BlockNode: (
        attrgetter("arguments", "name"),
        attrgetter("parent", "previous", "next", "order", "first", "last"),
    ),
    RegionNode: (attrgetter("born"), attrgetter("parent", "first", "last")),
}

_Position: TypeAlias = tuple[float, ...]


class _Watched(Lens):
    __slots__ = ("reads",)

    def __init__(self, inner: Program) -> None:
        super().__init__(inner)
        self.reads: set[int] = set()

    def plain(self) -> Program:
        self.reads.add(_EVERYTHING)  # as for an edit that is then dropped
        return self.inner.plain()

    def node(self, slot: int) -> Any:
        self.reads.update((4 * slot + _CONTENT, 4 * slot + _LINKS, 4 * slot + _USES))
        return self.inner.node(slot)

    def content(self, slot: int) -> Any:
        self.reads.add(4 * slot + _CONTENT)
        return self.inner.content(slot)

    def links(self, slot: int) -> Any:
        self.reads.add(4 * slot + _LINKS)
        return self.inner.links(slot)

    def uses(self, slot: int) -> Any:
        self.reads.add(4 * slot + _USES)
        return self.inner.uses(slot)


class _Agenda:
    """The ops to try, by their position in the walk."""

    def __init__(self, admits: Callable[[Key], bool], post_order: bool) -> None:
        self.admits = admits
        self.suffix = (inf,) if post_order else ()
        self.heap: list[tuple[_Position, int]] = []
        self.due: dict[int, _Position] = {}
        self.blocks: dict[int, _Position | None] = {}

    def add(self, get: Get, scope: int, op: int) -> None:
        node = get(op)
        if type(node) is OpNode and self.admits(node.head.name):
            block = () if op == scope else self._block(get, scope, node.parent)
            if block is None:
                self.due.pop(op, None)
                return
            position = (*block, node.order, *self.suffix) if block else self.suffix
            if self.due.get(op) != position:
                self.due[op] = position
                heappush(self.heap, (position, op))

    def _block(self, get: Get, scope: int, block: int) -> _Position | None:
        """The position of a block, or None if it is outside the scope."""
        if block not in self.blocks:
            orders, at = [], block
            while at:
                region = get(get(at).parent)
                orders += [get(at).order, region.order]
                if region.parent == scope:
                    break
                orders.append(get(region.parent).order)
                at = get(region.parent).parent
            self.blocks[block] = tuple(orders[::-1]) if at else None
        return self.blocks[block]

    def __iter__(self) -> Iterator[int]:
        while self.heap:
            position, op = heappop(self.heap)
            if self.due.get(op) is position:
                del self.due[op]
                yield op


def sweep(here: Op, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
    agenda = _Agenda(admits, post_order)
    readers: dict[int, list[int]] = {}
    for slot in () if here.is_vacant else nested_ops(here.ir_version.node, here.ir_slot):
        agenda.add(here.ir_version.node, here.ir_slot, slot)
    for slot in agenda:
        old = here.ir_version
        if type(old.content(slot)) is Tombstone:
            continue
        watched = _Watched(old)
        result: Any = yield Op(watched, slot)
        if not result:
            for read in watched.reads:
                readers.setdefault(read, []).append(slot)
            continue
        here = here.ir_revisit(result.ir_with_version(result.ir_version.plain()))
        if here.is_vacant:
            break
        new = here.ir_version
        stale, placed = [slot, *readers.pop(_EVERYTHING, ())], []
        if not local and new.labels is not old.labels:
            placed.append(here.ir_slot)
        steps = new.step.back_to(old.step)
        for written in dict.fromkeys(slot for step in steps for slot in step.where[1]):
            before, after = old.node(written) if written < old.size else None, new.node(written)
            if before is not None:
                for aspect in _changed(before, after):
                    stale += readers.pop(4 * written + aspect, ())
            if type(after) in (OpNode, BlockNode) and (
                before is None or (before.parent, before.order) != (after.parent, after.order)
            ):
                placed += [written] if type(after) is OpNode else members(new.node, written)
        for op in placed:
            agenda.blocks.clear()
            stale += nested_ops(new.node, op)
        for op in stale:
            agenda.add(new.node, here.ir_slot, op)
    return here


def _changed(before: Any, after: Any) -> list[int]:
    if type(after) is Tombstone:
        return [_CONTENT, _LINKS, _USES]
    content, links = _ASPECTS[type(after)]
    changed = [_CONTENT] if content(before) != content(after) else []
    if links(before) != links(after):
        changed.append(_LINKS)
    if type(after) is not RegionNode and before.users is not after.users:
        changed.append(_USES)
    return changed
