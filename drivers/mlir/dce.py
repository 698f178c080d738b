"""Erasing what never runs, and what makes no difference."""

from __future__ import annotations

from collections.abc import Container, Iterator

from ...ir.mlir.store.effects import is_dead
from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode
from ...ir.mlir.store.registry import UNKNOWN, traits
from ...ir.mlir.store.traverse import (
    Get,
    definer,
    members,
    nested_ops,
    reachable_blocks,
    successors,
)
from ...ir.mlir.store.version import Program
from ...strategies.core import Strategy, constant
from .batch import Batch, batched


def _dead_code(batch: Batch, scope: int) -> Iterator[None]:
    branching: list[int] = []
    pending = nested_ops(batch.editor.base.node, scope, branching=branching)[1:]
    yield from _erase_unreachable(batch, branching)
    inside = set(pending)
    while pending:  # users mostly come last, so this meets them first
        editor, op = batch.editor, pending.pop()
        node = editor.get(op)
        if type(node) is OpNode and not node.users and is_dead(editor.get, op):
            for inner in nested_ops(editor.get, op) if node.regions else (op,):
                sources = (definer(editor.get, value) for value in editor.get(inner).operands)
                pending += inside.intersection(sources)
            editor.erase(op)
            yield


@constant
def dce() -> Strategy:
    """Erase unreachable blocks, and ops below this one that are unused and have no effect."""
    return batched("dce", _dead_code)


def erase_unreachable(batch: Batch, scope: int) -> Iterator[None]:
    """Erase the blocks, at any depth, that control cannot reach. An unknown op might reach any."""
    branching: list[int] = []
    nested_ops(batch.editor.get, scope, branching=branching)
    return _erase_unreachable(batch, branching)


def _erase_unreachable(batch: Batch, regions: list[int]) -> Iterator[None]:
    for region in regions:
        get = batch.editor.get
        node = get(region)
        if type(node) is RegionNode and traits(get(node.parent).head.name) is not UNKNOWN:
            live = set(reachable_blocks(get, region))
            if dead := [block for block in members(get, region) if block not in live]:
                batch.editor.erase_blocks(dead)
                yield


prune = batched("dce", erase_unreachable)


def pruning(regions: list[int]) -> Strategy:
    """`prune`, for a caller whose own walk has found the regions that have several blocks."""
    return batched("dce", lambda batch, _: _erase_unreachable(batch, regions))


def stranded(old: Program, new: Program, branches: list[int]) -> list[list[int]]:
    """The blocks, by region, that only the `branches` of `old` led to, now that those have changed.

    The search goes back from their targets, and so usually looks at no more than a few blocks.
    """
    get = new.node
    edges = [(node.parent, to) for node in map(old.node, branches) for to in node.successors]
    # A change to the branch of one block leaves that block itself within reach.
    safe = {source for source, _ in edges}
    if len(safe) > 1:
        safe.clear()
        if all(type(get(to)) is BlockNode and at in _leading_to(get, to, ()) for at, to in edges):
            return []
    dead: dict[int, None] = {}
    suspects = [to for _, to in edges]
    while suspects:
        block = suspects.pop()
        if block not in dead and type(get(block)) is BlockNode:
            for found in _cut_off(get, block, safe, dead):
                dead[found] = None
                suspects += successors(get, found)
    by_region: dict[int, list[int]] = {}
    for block in dead:
        region = get(block).parent
        if traits(get(get(region).parent).head.name) is not UNKNOWN:
            by_region.setdefault(region, []).append(block)
    return list(by_region.values())


def _cut_off(get: Get, block: int, safe: set[int], dead: Container[int]) -> list[int]:
    """`block` and all that lead to it, unless the entry or a `safe` block is among them."""
    entry, found = get(get(block).parent).first, []
    for each in _leading_to(get, block, dead):
        if each == entry or each in safe:
            return []
        found.append(each)
    return found


def _leading_to(get: Get, block: int, ignored: Container[int]) -> Iterator[int]:
    """`block` and those from which control can come to it, nearest first."""
    found, seen = [block], {block}
    for each in found:
        yield each
        for branch in sorted(get(each).users):
            if (source := get(branch).parent) not in seen and source not in ignored:
                seen.add(source)
                found.append(source)
