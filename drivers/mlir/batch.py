"""Passes that make many small edits directly in the store."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, cast

from ...ir.core.handle import Handle
from ...ir.mlir.attributes import Location, fuse
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.editor import Editor
from ...ir.mlir.store.nodes import OpNode
from ...strategies.basic import identity
from ...strategies.core import Guarantees, Steps, Strategy, strategy

Pass: TypeAlias = "Callable[[Batch, int], Iterator[None]]"
"""A generator that edits at and below an op, and yields each time the program is valid again."""

REPAIRS: list[Strategy] = []
"""What dialects need to run after values were hoisted, or replaced by ones from further out."""


class Batch:
    """Edits that share one editor, and so one version, unless listeners need one for each."""

    __slots__ = ("editor", "merged")

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.merged: dict[int, list[Location]] = {}

    def merge(self, duplicate: int, kept: int) -> None:
        """Replace an op by an equal one, `kept`."""
        node = self.editor.get(duplicate)
        self.merged.setdefault(kept, []).extend([node.location, *self.merged.pop(duplicate, ())])
        self.editor.replace(duplicate, range(kept, kept + len(node.head.types)))

    def fuse_locations(self) -> Iterator[None]:
        """Fuse the locations of merged ops. Doing it at each merge would be quadratic."""
        for kept, others in self.merged.items():
            node = self.editor.get(kept)
            if type(node) is OpNode and (fused := fuse(node.location, *others)) != node.location:
                self.editor.modify(kept).location = fused
                yield


def batched(name: str, function: Pass, repairs: Sequence[Strategy] = ()) -> Strategy:
    """Make a pass a strategy. Its edits are attributed to `name`, and ignored by `max_steps`."""

    def steps(here: Handle) -> Steps:
        if not isinstance(here, Op) or here.is_vacant:
            return here
        listeners, slot = here.ir_version.listeners, here.ir_slot
        has_listeners = listeners is not None and bool(listeners.hooks)
        batch = Batch(Editor(here.ir_version, slot, name))
        for edits in function(batch, slot), batch.fuse_locations():
            for _ in edits:
                if has_listeners:
                    batch.editor = Editor(version := batch.editor.commit(), slot, name)
                    yield identity, Op(version, slot)  # lets the machine deliver the events
        done = Op(batch.editor.commit(), slot) if batch.editor.nodes or has_listeners else here
        for repair in repairs if done.ir_version.table is not here.ir_version.table else ():
            done = cast(Op, (yield repair, done))
        return done

    return strategy(steps, Guarantees(local=True, infallible=True))
