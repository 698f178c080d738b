"""Common subexpression elimination."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...ir.mlir.store.dominance import is_graph
from ...ir.mlir.store.effects import NO_EFFECTS, READING, REMOVABLE, Known, effects_of, must_stay
from ...ir.mlir.store.registry import DECLARED_PURE, is_opaque, traits
from ...ir.mlir.store.traverse import Get, members, nested_ops
from ...ir.mlir.verification.dominators import Dominators
from ...strategies.basic import seq
from ...strategies.core import Strategy, constant
from .batch import REPAIRS, Batch, batched
from .dce import dce

_Table = dict[Any, int]


class _Search:
    """One walk over a scope. Its methods yield None after an edit, or a nested walk to run."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.again = False
        """In a graph region, a merge can change ops that were already visited."""
        self.structures: dict[int, tuple[Any, ...]] = {}
        self.effects: Known = {}

    def regions(self, op: int, table: _Table) -> Iterator[Any]:
        node = self.batch.editor.get(op)
        known = traits(node.head.name)
        if known.isolated or known.self_contained or known.symbol_table or is_opaque(known):
            table = {}
        for region in node.regions:
            if entry := (get := self.batch.editor.get)(region).first:
                tree = Dominators(get, region).tree() if entry != get(region).last else {}
                yield self.block(entry, tree, table, is_graph(get, region))

    def block(
        self, block: int, tree: dict[int, list[int]], table: _Table, is_unordered: bool
    ) -> Iterator[Any]:
        batch, size, get = self.batch, len(table), self.batch.editor.get
        reads: _Table = {}
        following = get(block).first
        while op := following:
            node = get(op)
            following, known, operands = node.next, traits(node.head.name), node.operands
            effects = known.effects
            if node.regions:
                yield self.regions(op, table)
                get = batch.editor.get
            if node.regions or effects != NO_EFFECTS:
                effects = effects_of(get, op, REMOVABLE, batch.editor.base, self.effects)
                if node.regions:
                    self.effects[op] = effects
                if effects is None:
                    reads.clear()
                if effects is None or not effects <= READING:
                    continue
            if known.terminator or known.symbol or not node.head.types:
                continue
            if known is DECLARED_PURE and must_stay(get, op):
                continue
            if known.commutative and len(operands) == 2 and operands[0] > operands[1]:
                operands = operands[::-1]
            seen, key = reads if effects else table, (node.head, operands)
            if (first := seen.setdefault(key, op)) == op:
                continue
            # Regions are compared only when everything else is equal.
            if node.regions or get(first).regions:
                if (structure := self.structure(op)) != self.structure(first):
                    first = seen.setdefault((key, structure), op)
                if first == op:
                    continue
            self.again |= is_unordered
            batch.merge(op, first)
            yield None
            get = batch.editor.get
        for below in tree.get(block, ()):
            yield self.block(below, tree, table, is_unordered)
        while len(table) > size:
            table.popitem()

    def structure(self, op: int) -> tuple[Any, ...]:
        if op not in self.structures:
            self.structures[op] = _structure(self.batch.editor.get, op)
        return self.structures[op]


def _common(batch: Batch, scope: int) -> Iterator[None]:
    while True:
        search = _Search(batch)
        stack = [search.regions(scope, {})]
        while stack:
            for inner in stack[-1]:
                if inner is not None:
                    stack.append(inner)
                    break
                yield
            else:
                stack.pop()
        if not search.again:
            return


merge_common = batched("cse", _common, REPAIRS)


def _structure(get: Get, op: int) -> tuple[Any, ...]:
    """A key for an op's regions, in which their values and blocks are numbered from -1 down."""
    ops = [(inner, get(inner)) for inner in nested_ops(get, op)]
    numbers: dict[int, int] = {}
    layout: list[Any] = []
    for inner, node in ops:
        defined = list(range(inner, inner + len(node.head.types)))
        for region in node.regions:
            layout.append(None)
            for block in members(get, region):
                arguments = get(block).arguments
                defined += block, *arguments
                layout += sum(1 for _ in members(get, block)), *(get(a).type for a in arguments)
        for slot in defined:
            numbers[slot] = ~len(numbers)
    for _, node in ops[1:]:
        used = [numbers.get(slot, slot) for slot in node.operands + node.successors]
        if traits(node.head.name).commutative and len(used) == 2:
            used.sort()
        layout.append((node.head, len(node.regions), *used))
    return tuple(layout)


@constant
def cse() -> Strategy:
    """After `dce`, replace each op below this one by an equal op that dominates it.

    Equal ops have the same name, types, properties, attributes, regions and operands, in either
    order if they commute. They must have no effect, or else only read, in one block, with nothing
    between them that might write.
    """
    return seq(dce, merge_common)
