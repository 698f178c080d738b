"""Names for values and blocks that stay the same from one version to the next.

The printer renumbers values each time, so erasing one op would change every later line. Here, a
value or block keeps its name. Names are unique in a function, so that ops can move, except that
sibling regions of the input may share one, such as `%i`, for as long as they stay where they are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

from ...ir.mlir.store import registry
from ...ir.mlir.store.nodes import BlockNode, OpNode, Tombstone, ValueNode
from ...ir.mlir.store.version import Program
from ...ir.mlir.text.names import Names, legalize_name

Identity: TypeAlias = tuple[int, object]
"""A node's slot and its `born`, which together identify it across versions."""


class Scope:
    """A namespace: a function's values, a region's blocks, or a nested region's shared names."""

    def __init__(self, parent: Scope | None = None) -> None:
        self.parent = parent
        self.top: Scope = parent.top if parent else self
        self.depth: int = parent.depth + 1 if parent else 0
        self.nested: dict[Identity, Scope] = {}
        self.holders: dict[str, Identity] = {}
        self.shared: set[str] = set()
        """In a function: the names that its regions hold separately."""
        self.count = 0

    def sees(self, name: str) -> bool:
        scope: Scope | None = self
        while scope and name not in scope.holders:
            scope = scope.parent
        return scope is not None


class Nesting:
    """The scope and depth of each block so far. Versions share them for as long as none moves."""

    def __init__(self) -> None:
        self.scopes: dict[int, Scope] = {}
        self.depths = {0: 0}


class NameTable:
    """The names assigned so far in one run."""

    def __init__(self) -> None:
        self.names: defaultdict[Identity, dict[Scope, str]] = defaultdict(dict)
        self.scopes: defaultdict[Identity, Scope] = defaultdict(Scope)

    def assign(self, identity: Identity, scope: Scope, name: str) -> str:
        self.names[identity][scope], scope.holders[name] = name, identity
        return name

    def forget(self, identity: Identity) -> None:
        """Release the names of a node that was erased."""
        self.scopes.pop(identity, None)
        for scope, name in self.names.pop(identity, {}).items():
            if scope.holders.get(name) == identity:
                del scope.holders[name]


class StableNames(Names):
    """A `NameTable` applied to one version. Slots from `first_new` on were created by its edits."""

    def __init__(
        self, program: Program, table: NameTable, first_new: int, nesting: Nesting
    ) -> None:
        self._program = program
        self._table = table
        self._first_new = first_new
        self._scopes = nesting.scopes
        self._groups = {}
        self.values = {}

    def advance(self, program: Program) -> None:
        """Move on to a later version in which nothing has moved, and name what is new in it."""
        self._first_new, self._program = self._program.size, program
        self.name_all(range(self._first_new, program.size))

    def name_input(self) -> None:
        """Name everything now, so that no name depends on which lines are printed first."""
        users: defaultdict[tuple[Scope, str], list[tuple[Scope, Identity]]] = defaultdict(list)
        for slot in range(1, self._program.size):
            node = self._program.node(slot)
            if type(node) in (OpNode, ValueNode) and node.name:
                owner = node if type(node) is OpNode else self._program.node(node.owner)
                scope = self._scope(owner.parent if type(owner) is OpNode else node.owner)
                users[scope.top, legalize_name(node.name)].append((scope, (slot, node.born)))
        for (top, name), found in users.items():
            if len(found) == 1:
                self._table.assign(found[0][1], top, name)
                continue
            top.shared.add(name)
            for scope, identity in sorted(found, key=lambda each: each[0].depth):
                if not scope.sees(name):
                    self._table.assign(identity, scope, name)
        named = {slot for slot, _ in self._table.names}
        self.name_all(slot for slot in range(1, self._program.size) if slot not in named)

    def name_all(self, slots: Iterable[int]) -> None:
        for slot in slots:
            node = self._program.node(slot)
            if type(node) is BlockNode:
                self.label(slot)
            elif type(node) is ValueNode or (type(node) is OpNode and node.head.types):
                self.value(slot)

    def _claim(self, slot: int, name: str | None, block: int, stem: str = "") -> str:
        return self._name(slot, self._scope(block), "v")

    def label(self, slot: int) -> str:
        block = self._program.node(slot)
        scope = self._table.scopes[block.parent, self._program.node(block.parent).born]
        return f"^{self._name(slot, scope, 'b', '' if block.previous else 'b0')}"

    def _name(self, slot: int, scope: Scope, stem: str, default: str = "") -> str:
        node, top = self._program.node(slot), scope.top
        names = self._table.names[slot, node.born]
        if name := names.get(scope) or names.get(top):
            return name
        name = next(iter(names.values()), legalize_name(node.name) if node.name else default)
        if name in top.shared and self._inherits(slot, scope.holders.get(name)):
            return self._table.assign((slot, node.born), scope, name)
        stem = f"{name}_" if name and not name.isdigit() else stem
        if not (name and self._inherits(slot, top.holders.get(name))):
            while not name or name in top.holders or name in top.shared:
                top.count += 1
                name = f"{stem}{top.count}"
        return self._table.assign((slot, node.born), top, name)

    def _inherits(self, slot: int, holder: Identity | None) -> bool:
        """A new node may take the name of an erased one, since no version has both."""
        is_new = slot >= self._first_new
        return is_new and holder is not None and type(self._program.node(holder[0])) is Tombstone

    def _scope(self, block: int) -> Scope:
        """The scope of a block's region. Its `top` is that of the nearest isolated op."""
        if known := self._scopes.get(block):
            return known
        node, climbed = self._program.node, []
        scope = self._table.scopes[0, None]
        while block:
            if block in self._scopes:
                scope = self._scopes[block]
                break
            climbed.append(block)
            op = node(slot := node(node(block).parent).parent)
            if registry.traits(op.head.name).isolated:
                scope = self._table.scopes[slot, op.born]
                break
            block = op.parent
        for block in reversed(climbed):
            region = node(block).parent, node(node(block).parent).born
            scope = scope.nested.get(region) or scope.nested.setdefault(region, Scope(scope))
            self._scopes[block] = scope
        return scope
