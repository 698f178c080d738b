"""Reaching a normal form on MLIR without rescanning.

A rule can look anywhere, so what each failed attempt reads is tracked. The attempt is repeated only
after some of that has changed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from math import inf
from typing import Any, TypeAlias

from ...core.handle import Key, Sweep
from ..store.miss_cache import MissCache, ReadTracker
from ..store.nodes import BlockNode, OpNode, Tombstone
from ..store.traverse import Get, members, nested_ops
from ..store.version import Program
from .op import Op

_Position: TypeAlias = tuple[float, ...]


class _Queue:
    """The ops to try, as a priority queue on their position in the walk."""

    def __init__(self, admits: Callable[[Key], bool], post_order: bool) -> None:
        self.admits = admits
        self.suffix = (inf,) if post_order else ()
        self.heap: list[tuple[_Position, int]] = []
        self.queued: dict[int, _Position] = {}
        self.blocks: dict[int, _Position | None] = {}

    def add(self, get: Get, scope: int, op: int) -> None:
        node = get(op)
        if type(node) is OpNode and self.admits(node.head.name):
            block = () if op == scope else self._block(get, scope, node.parent)
            if block is None:
                self.queued.pop(op, None)
                return
            position = (*block, node.order, *self.suffix) if block else self.suffix
            if self.queued.get(op) != position:
                self.queued[op] = position
                heappush(self.heap, (position, op))

    def _block(self, get: Get, scope: int, block: int) -> _Position | None:
        """The position of a block, or None if it is outside the scope."""
        climbed, at = [], block
        while at and at not in self.blocks:
            climbed.append(at)
            owner = get(get(at).parent).parent
            at = 0 if owner == scope else get(owner).parent
        position = self.blocks.get(at)
        for at in reversed(climbed):
            region = get(get(at).parent)
            if region.parent == scope:
                position = region.order, get(at).order
            elif position is not None:
                position += get(region.parent).order, region.order, get(at).order
            self.blocks[at] = position
        return position

    def __iter__(self) -> Iterator[int]:
        while self.heap:
            position, op = heappop(self.heap)
            if self.queued.get(op) is position:
                del self.queued[op]
                yield op


def sweep(here: Op, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
    queue, cache = _Queue(admits, post_order), MissCache(here.ir_version)
    for slot in () if here.is_vacant else nested_ops(here.ir_version.node, here.ir_slot):
        queue.add(here.ir_version.node, here.ir_slot, slot)
    for slot in queue:
        old = here.ir_version
        if type(old.content(slot)) is Tombstone:
            continue
        result: Any = yield Op(ReadTracker(old, cache, slot), slot)
        if not result:
            continue
        here = here.ir_revisit(result.ir_with_version(result.ir_version.plain()))
        if here.is_vacant:
            break
        new = here.ir_version
        stale, placed = [slot, *cache.follow(new)], _placed(old, new)
        if not local and new.labels is not old.labels:
            placed.append(here.ir_slot)
        for each in placed:
            node = new.node(each)
            if type(node) is BlockNode or node.regions:
                queue.blocks.clear()
            for op in members(new.node, each) if type(node) is BlockNode else (each,):
                stale += nested_ops(new.node, op)
        for op in set(stale):
            queue.add(new.node, here.ir_slot, op)
    return here


def _placed(old: Program, new: Program) -> list[int]:
    """The ops and blocks that are new or have a new position, as the ops in them then do."""
    found: list[int] = []
    steps = new.step.back_to(old.step)
    for slot in dict.fromkeys(slot for step in steps for slot in step.where[1]):
        before, after = old.node(slot) if slot < old.size else None, new.node(slot)
        if type(after) in (OpNode, BlockNode) and (
            before is None or (before.parent, before.order) != (after.parent, after.order)
        ):
            found.append(slot)
    return found
