"""Computing the facts at each op and block, on demand and at most once.

Each op or block derives its state from one *origin*: the previous op, its block, or the op that
passes control to it. Origins form a tree, and if a node has a state then so does its origin.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from ...ir.mlir.store.nodes import OpNode
from ...ir.mlir.store.registry import traits
from ...ir.mlir.store.table import Table, lookup, write
from ...ir.mlir.store.version import Program
from . import control_flow
from .assumptions import NOTHING, UNREACHABLE, Assumptions
from .ranges import Range
from .reasoner import Reasoner


class Note(NamedTuple):
    before: Assumptions
    after: Assumptions
    result: Range | None
    is_ordered: bool
    """Whether the ops of this block run in order: false in graph regions and unreachable code."""


class Survey:
    """Pending updates to a shared table: a `State` per op or block, a `RegionGraph` per region."""

    def __init__(self, program: Program, notes: Table) -> None:
        self.program, self.get, self.notes = program, program.node, notes
        self.changes: dict[int, Any] = {}

    def note(self, slot: int) -> Any:
        return self.changes[slot] if slot in self.changes else lookup(self.notes, slot)

    def defined(self, slot: int) -> Range | None:
        note = self.note(slot)
        return note.result if note else None

    def commit(self) -> Table:
        return write(self.notes, self.changes) if self.changes else self.notes

    def reach(self, slot: int) -> Note:
        """The state of an op or block, derived from the nearest origin that already has one."""
        found: Note | None = self.note(slot)
        if found:
            return found
        path, at = [], slot
        while at and not self.note(at):
            path.append((at, origin := self.origin(at)))
            at = origin
        for at, origin in reversed(path):
            note = self.changes[at] = self.derive(at, self.note(origin) if origin else None)
        return note

    def origin(self, slot: int) -> int:
        get, node = self.get, self.get(slot)
        if type(node) is OpNode:
            return node.previous or node.parent
        if node.previous:
            above = self._layout(node.parent).above.get(slot)
            return get(above).last if above else 0
        source = control_flow.source(get, node.parent)
        return 0 if traits(get(source).head.name).isolated else source

    def derive(self, slot: int, origin: Note | None) -> Note:
        node, known = self.get(slot), origin.after if origin else NOTHING
        if type(node) is not OpNode:
            return self._enter(slot, known, origin is not None)
        if not (origin and origin.is_ordered):
            return Note(known, known, None, False)
        reasoner = Reasoner(self.program, self.defined, known)
        if node.head.name == "cf.assert":
            reasoner.assume(node.operands[0], True)
        return Note(known, reasoner.known, reasoner.evaluate(slot), True)

    def _enter(self, block: int, known: Assumptions, has_origin: bool) -> Note:
        node = self.get(block)
        layout = self._layout(node.parent)
        if known is UNREACHABLE or (node.previous and not has_origin):
            return Note(UNREACHABLE, UNREACHABLE, None, False)
        reasoner = Reasoner(self.program, self.defined, known)
        way = layout.edges.get(block) if node.previous else self.get(node.parent).order
        if has_origin and way is not None:
            control_flow.enter(reasoner, self.origin(block), way, block)
        return Note(known, reasoner.known, None, not layout.is_graph)

    def _layout(self, region: int) -> control_flow.Layout:
        found: control_flow.Layout | None = self.note(region)
        if found is None:
            found = self.changes[region] = control_flow.lay_out(self.get, region)
        return found
