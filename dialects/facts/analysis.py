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
from .assumptions import EMPTY, UNREACHABLE, Assumptions
from .ranges import Range
from .reasoner import Reasoner


class State(NamedTuple):
    before: Assumptions
    after: Assumptions
    result: Range | None
    is_ordered: bool
    """Whether the ops of this block run in order: false in graph regions and unreachable code."""


class Analysis:
    """Pending updates to a shared table: a `State` per op or block, a `RegionGraph` per region."""

    def __init__(self, program: Program, states: Table) -> None:
        self.program, self.get, self.states = program, program.node, states
        self.changes: dict[int, Any] = {}

    def state(self, slot: int) -> Any:
        return self.changes[slot] if slot in self.changes else lookup(self.states, slot)

    def defined(self, slot: int) -> Range | None:
        state = self.state(slot)
        return state.result if state else None

    def commit(self) -> Table:
        return write(self.states, self.changes) if self.changes else self.states

    def state_at(self, slot: int) -> State:
        """The state of an op or block, derived from the nearest origin that already has one."""
        found: State | None = self.state(slot)
        if found:
            return found
        path, at = [], slot
        while at and not self.state(at):
            path.append((at, origin := self.origin(at)))
            at = origin
        for at, origin in reversed(path):
            state = self.changes[at] = self.derive(at, self.state(origin) if origin else None)
        return state

    def origin(self, slot: int) -> int:
        get, node = self.get, self.get(slot)
        if type(node) is OpNode:
            return node.previous or node.parent
        if node.previous:
            idom = self._graph(node.parent).idom.get(slot)
            return get(idom).last if idom else 0
        source = control_flow.source(get, node.parent)
        return 0 if traits(get(source).head.name).isolated else source

    def derive(self, slot: int, origin: State | None) -> State:
        node, known = self.get(slot), origin.after if origin else EMPTY
        if type(node) is not OpNode:
            return self._enter(slot, known, origin is not None)
        if not (origin and origin.is_ordered):
            return State(known, known, None, False)
        reasoner = Reasoner(self.program, self.defined, known)
        if node.head.name == "cf.assert":
            reasoner.assume(node.operands[0], True)
        return State(known, reasoner.known, reasoner.evaluate(slot), True)

    def _enter(self, block: int, known: Assumptions, has_origin: bool) -> State:
        node = self.get(block)
        graph = self._graph(node.parent)
        if known is UNREACHABLE or (node.previous and not has_origin):
            return State(UNREACHABLE, UNREACHABLE, None, False)
        reasoner = Reasoner(self.program, self.defined, known)
        edge = graph.edges.get(block) if node.previous else self.get(node.parent).order
        if has_origin and edge is not None:
            control_flow.enter(reasoner, self.origin(block), edge, block)
        return State(known, reasoner.known, None, not graph.is_graph)

    def _graph(self, region: int) -> control_flow.RegionGraph:
        found: control_flow.RegionGraph | None = self.state(region)
        if found is None:
            found = self.changes[region] = control_flow.region_graph(self.get, region)
        return found
