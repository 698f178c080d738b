"""Keeping one of each constant, at the top."""

from __future__ import annotations

from collections.abc import Iterator

from ..ir.ssa.nodes import Head
from ..ir.ssa.registry import UNKNOWN, traits
from ..ir.ssa.traverse import members
from .batch import Batch, batched


def _merge(batch: Batch, scope: int) -> Iterator[None]:
    """Constants rise to the start of the nearest region that they may not leave, in order."""
    get = batch.editor.base.node  # each op is met once, before anything is done to it
    walls = list(get(scope).regions)
    for wall in walls:
        entry, last = get(wall).first, 0
        kept: dict[Head, int] = {}
        stack = [get(block).first for block in members(get, wall)][::-1]
        while stack:
            op = stack.pop()
            while op:
                node = get(op)
                known, following = traits(node.head.name), node.next
                if node.regions:
                    if known.isolated or known.symbol_table or known is UNKNOWN:
                        walls += node.regions
                    else:
                        blocks = [block for r in node.regions for block in members(get, r)]
                        stack += [following, *(get(block).first for block in blocks[::-1])]
                        break
                elif known.constant and not node.operands:
                    if (first := kept.setdefault(node.head, op)) != op:
                        batch.merge(op, first)
                        yield
                    else:
                        if node.parent != entry or batch.editor.get(op).previous != last:
                            batch.editor.move(op, entry, last)
                            yield
                        last = op
                op = following


merge_constants = batched("merge_constants", _merge)
