"""Many small edits by one pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from ...ir.core.handle import Handle
from ...ir.mlir.attributes import Location, fuse
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.editor import Editor
from ...ir.mlir.store.nodes import OpNode
from ...strategies.basic import identity
from ...strategies.budget import Budget
from ...strategies.core import Steps, Strategy

Pass: TypeAlias = "Callable[[Batch, int], Iterator[None]]"
"""Edits at and below an op, and yields each time the program is whole again."""


class Batch:
    """Edits that share one editor, and so one version, unless someone is to hear of each."""

    __slots__ = ("editor", "merged")

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.merged: dict[int, list[Location]] = {}

    def merge(self, duplicate: int, kept: int) -> None:
        """Let `kept` stand for an equal op."""
        node = self.editor.get(duplicate)
        self.merged.setdefault(kept, []).extend([node.location, *self.merged.pop(duplicate, ())])
        self.editor.replace(duplicate, range(kept, kept + len(node.head.types)))

    def fuse_locations(self) -> Iterator[None]:
        """Once, at the end: to fuse at each merge would be quadratic."""
        for kept, others in self.merged.items():
            node = self.editor.get(kept)
            if type(node) is OpNode and (fused := fuse(node.location, *others)) != node.location:
                self.editor.modify(kept).location = fused
                yield


def batched(name: str, function: Pass) -> Strategy:
    """A pass as a strategy. Its edits carry `name`; it always ends, so they count to no limit."""

    def apply(here: Handle, budget: Budget) -> Steps:
        if not isinstance(here, Op) or here.is_vacant:
            return here
        listeners, slot = here.ir_version.listeners, here.ir_slot
        is_heard = listeners is not None and bool(listeners.hooks)
        batch = Batch(Editor(here.ir_version, slot, name))
        for edits in function(batch, slot), batch.fuse_locations():
            for _ in edits:
                if is_heard:
                    batch.editor = Editor(version := batch.editor.commit(), slot, name)
                    yield identity, Op(version, slot)  # lets the machine deliver the events
        return Op(batch.editor.commit(), slot) if batch.editor.nodes or is_heard else here

    return Strategy(apply, sure=True)
