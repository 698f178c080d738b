"""Names for values and blocks that stay the same from one version to the next.

The printer renumbers values each time, so erasing one op would change every later line. Here, a
value or block keeps the name that it was given when it was first printed.
"""

from __future__ import annotations

from collections import Counter
from typing import Any, TypeAlias

from ...ir.core.history import Step
from ...ir.mlir.store import registry
from ...ir.mlir.store.nodes import BlockNode, OpNode, Tombstone
from ...ir.mlir.store.version import Program
from ...ir.mlir.text.names import Names, legalize_name

Identity: TypeAlias = tuple[int, object]
"""A node's slot and its `born`, which together identify it across versions."""


class NameTable:
    """The names assigned so far. A value's scope is its function, and a block's is its region."""

    def __init__(self) -> None:
        self._names: dict[Identity, dict[Identity, str]] = {}
        self._holders: dict[tuple[Identity, str], Identity] = {}
        self._counts: Counter[Identity] = Counter()

    def name(self, program: Program, slot: int, scope: Identity, is_new: bool) -> str:
        node = program.node(slot)
        names = self._names.setdefault((slot, node.born), {})
        if scope not in names:
            name = next(iter(names.values()), None) or (node.name and legalize_name(node.name))
            stem = f"{name}_" if name and not name.isdigit() else "v"
            if stem == "v" and type(node) is BlockNode:
                stem = "b"
            while not name or not self._is_free(program, node, (scope, name), is_new):
                self._counts[scope] += 1
                name = f"{stem}{self._counts[scope]}"
            names[scope] = name
            self._holders[scope, name] = slot, node.born
        return names[scope]

    def _is_free(
        self, program: Program, node: Any, claim: tuple[Identity, str], is_new: bool
    ) -> bool:
        """A name may be reused only if its old and new holders never appear in the same version."""
        if claim not in self._holders:
            return True
        slot, born = self._holders[claim]
        holder = program.node(slot) if slot < program.size else None
        if type(holder) is not Tombstone or holder.born is not born:
            return False
        return is_new or (isinstance(node.born, Step) and holder.step.count <= node.born.count)

    def forget(self, identity: Identity) -> None:
        """Release the names of a node that was erased."""
        self._counts.pop(identity, None)
        for scope, name in self._names.pop(identity, {}).items():
            if self._holders.get((scope, name)) == identity:
                del self._holders[scope, name]


class StableNames(Names):
    """A `NameTable` applied to one version. Slots from `first_new` on were created by its edits."""

    def __init__(self, program: Program, table: NameTable, first_new: int) -> None:
        self._program = program
        self._table = table
        self._first_new = first_new
        self._scopes: dict[int, Identity] = {}
        self.values = {}

    def value(self, slot: int) -> str:
        if slot not in self.values:
            node = self._program.node(slot)
            owner = slot if type(node) is OpNode else node.owner
            if type(op := self._program.node(owner)) is OpNode:
                self.results(owner, op)
            else:
                self.values[slot] = f"%{self._name(slot, self._scope(owner))}"
        return self.values[slot]

    def results(self, slot: int, op: OpNode) -> str:
        end = slot + len(op.head.types)
        starts = [at for at in range(slot, end) if at == slot or self._program.node(at).name]
        return ", ".join(self._group(g, op.parent) for g in map(range, starts, [*starts[1:], end]))

    def _group(self, slots: range, block: int) -> str:
        name = f"%{self._name(slots[0], self._scope(block))}"
        for number, slot in enumerate(slots):
            self.values[slot] = f"{name}#{number}" if len(slots) > 1 else name
        return f"{name}:{len(slots)}" if len(slots) > 1 else name

    def label(self, slot: int) -> str:
        region = self._program.node(slot).parent
        return f"^{self._name(slot, (region, self._program.node(region).born))}"

    def _name(self, slot: int, scope: Identity) -> str:
        return self._table.name(self._program, slot, scope, slot >= self._first_new)

    def _scope(self, block: int) -> Identity:
        """The nearest op that encloses a block and is isolated from above."""
        node, climbed = self._program.node, []
        scope: Identity = 0, None
        while block:
            if block in self._scopes:
                scope = self._scopes[block]
                break
            climbed.append(block)
            op = node(slot := node(node(block).parent).parent)
            scope = slot, op.born
            block = 0 if registry.traits(op.head.name).isolated else op.parent
        self._scopes.update(dict.fromkeys(climbed, scope))
        return scope
