"""Dead code elimination: erasing unreachable blocks, and unused ops that have no effect."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator

from ...ir.mlir.store.effects import Known, is_dead
from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode
from ...ir.mlir.store.registry import is_opaque, traits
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
    regions: list[int] = []
    pending = nested_ops(batch.editor.base.node, scope, multi_block=regions)[1:]
    yield from _erase_unreachable(batch, regions)
    inside = set(pending)
    known: Known = {}
    while pending:  # users mostly come last, so they are visited first
        editor, op = batch.editor, pending.pop()
        node = editor.get(op)
        if type(node) is OpNode and not node.users and is_dead(editor.get, op, editor.base, known):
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
    """Erase the blocks, at any depth, that control cannot reach. Those of unknown ops stay."""
    regions: list[int] = []
    nested_ops(batch.editor.get, scope, multi_block=regions)
    return _erase_unreachable(batch, regions)


def _erase_unreachable(batch: Batch, regions: list[int]) -> Iterator[None]:
    for region in regions:
        get = batch.editor.get
        node = get(region)
        if type(node) is RegionNode and not is_opaque(traits(get(node.parent).head.name)):
            live = set(reachable_blocks(get, region))
            if dead := [block for block in members(get, region) if block not in live]:
                batch.editor.erase_blocks(dead)
                yield


prune = batched("dce", erase_unreachable)


def erase_unreachable_in(regions: list[int]) -> Strategy:
    """`erase_unreachable`, for a caller that already knows the regions with several blocks."""
    return batched("dce", lambda batch, _: _erase_unreachable(batch, regions))


def newly_unreachable(old: Program, new: Program, branches: list[int]) -> list[list[int]]:
    """The blocks, by region, that are unreachable in `new` since `branches` changed.

    The search goes back from their targets, and so usually looks at no more than a few blocks.
    """
    get = new.node
    edges = [(node.parent, to) for node in map(old.node, branches) for to in node.successors]
    # A change to the branch of one block leaves that block itself reachable.
    safe = {source for source, _ in edges}
    if len(safe) > 1:
        safe.clear()
        if all(type(get(to)) is BlockNode and _is_reached(get, to, {at}, ()) for at, to in edges):
            return []
    dead: dict[int, None] = {}
    candidates = [to for _, to in edges]
    while candidates:
        block = candidates.pop()
        if block in dead or type(node := get(block)) is not BlockNode:
            continue
        if not _is_reached(get, block, {get(node.parent).first, *safe}, dead):
            for found in _predecessors(get, block, dead):
                dead[found] = None
                candidates += successors(get, found)
    by_region: dict[int, list[int]] = {}
    for block in dead:
        region = get(block).parent
        if not is_opaque(traits(get(get(region).parent).head.name)):
            by_region.setdefault(region, []).append(block)
    return list(by_region.values())


def _is_reached(get: Get, block: int, sources: Container[int], ignored: Container[int]) -> bool:
    """Whether `block` or a transitive predecessor is among `sources`.

    Blocks take turns to give one predecessor each, since one of them may have thousands.
    """
    seen: set[int] = set()
    turns: deque[Iterator[int]] = deque([iter([block])])
    while turns:
        if each := next(turns[0], 0):
            if each in sources:
                return True
            turns.rotate(-1)
            if each not in seen and each not in ignored:
                seen.add(each)
                turns.append(get(branch).parent for branch in get(each).users)
        else:
            turns.popleft()
    return False


def _predecessors(get: Get, block: int, ignored: Container[int]) -> list[int]:
    """`block` and its transitive predecessors, nearest first."""
    found, seen = [block], {block}
    for each in found:
        for branch in sorted(get(each).users):
            if (source := get(branch).parent) not in seen and source not in ignored:
                seen.add(source)
                found.append(source)
    return found
