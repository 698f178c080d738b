"""Merging equal constants, and hoisting them to the entry block."""

from __future__ import annotations

from collections.abc import Iterator

from ...ir.mlir.store.nodes import Head
from ...ir.mlir.store.registry import is_opaque, traits
from ...ir.mlir.store.traverse import first_ops, members
from .batch import Batch, batched


def _merge(batch: Batch, scope: int) -> Iterator[None]:
    """Move constants, in order, to the start of the nearest region that they may not leave."""
    get = batch.editor.base.node  # each op is read once, before it is edited
    scopes = list(get(scope).regions)
    for region in scopes:
        entry, last = get(region).first, 0
        kept: dict[Head, int] = {}
        stack = [get(block).first for block in members(get, region)][::-1]
        while stack:
            op = stack.pop()
            while op:
                node = get(op)
                following = node.next
                if node.regions:
                    known = traits(node.head.name)
                    is_closed = known.isolated or known.self_contained or known.symbol_table
                    if is_closed or is_opaque(known):
                        scopes += node.regions
                    else:
                        stack += following, *first_ops(get, node)[::-1]
                        break
                elif not node.operands and traits(node.head.name).constant:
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
