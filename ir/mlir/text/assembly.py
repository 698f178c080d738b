"""Assembling parsed ops into the nodes of a program, and resolving value and block names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import define, field

from ..attributes import DictionaryAttr, FileLocation, Location, Type
from ..store import users
from ..store.nodes import GAP, BlockNode, Head, OpNode, RegionNode, ValueNode
from ..store.version import ROOT
from .errors import clipped
from .opaque import differ_only_in_spacing
from .parsed import ParsedArgument, Use
from .scanner import Scanner

MODULE = "builtin.module"
_MAX_COPIED = 16
"""Users beyond this many are collected in a list, since a tuple is copied for each."""

_new = object.__new__


class ForwardReference(NamedTuple):
    """An operand whose value is not defined yet."""

    use: Use
    type: Type
    operands: list[int]
    position: int


@define(eq=False, repr=False)
class Scope:
    """The state of a region that is being parsed."""

    region: int
    floor: int
    """Values in lower slots are outside the nearest isolated op, and cannot be used."""
    outer_names: int
    """How many names were in scope before it."""
    block: int = 0
    forward: dict[str, list[ForwardReference]] = field(factory=dict)
    labels: dict[str, int] = field(factory=dict)
    first_uses: dict[str, int] = field(factory=dict)
    """The offset where each label first appears as a successor."""


class Assembly:
    def __init__(self, scanner: Scanner) -> None:
        self.error = scanner.error
        self.born = object()
        self.nodes: list[Any] = [None, None]
        self.values: dict[str, int] = {}
        """For each name in scope, the slot of its first value. Inner regions' names come last."""
        self._ops: list[int] = []
        """Their slots. Use lists share these `int` objects, where counting would make new ones."""
        self._group_sizes: dict[int, int] = {}
        self._names: dict[str, str] = {}
        self._incomplete: list[tuple[OpNode, list[int]]] = []
        self.scopes = [Scope(self.region(), ROOT, 0)]
        self.scope = self.scopes[0]
        self.start_block()

    def _add(self, node: object) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _link(self, parent: int, slot: int, node: BlockNode) -> None:
        owner = self.nodes[parent]
        node.parent = parent
        if owner.last:
            previous = self.nodes[owner.last]
            previous.next = slot
            node.previous = owner.last
            node.order = previous.order + GAP
        else:
            owner.first = slot
        owner.last = slot

    # Regions and blocks

    def region(self) -> int:
        return self._add(RegionNode(self.born))

    def open_region(self, isolated: bool) -> int:
        region = self.region()
        self.scope = Scope(region, region if isolated else self.scope.floor, len(self.values))
        self.scopes.append(self.scope)
        return region

    def close_region(self) -> None:
        scope = self.scopes.pop()
        self._check_labels(scope)
        if scope.floor == scope.region:
            self._check_defined(scope)
        for _ in range(len(self.values) - scope.outer_names):
            self.values.popitem()
        self.scope = outer = self.scopes[-1]
        if scope.forward:  # Merge the smaller map into the larger, so that deep nests stay linear.
            fewer, outer.forward = sorted((scope.forward, outer.forward), key=len)
            for name, uses in fewer.items():
                outer.forward.setdefault(name, []).extend(uses)

    def _check_labels(self, scope: Scope) -> None:
        for name, at in scope.first_uses.items():
            block = self.nodes[scope.labels[name]]
            if not block.parent:
                self.error(f"reference to an undefined block {clipped('^' + name)}", at)
            if not block.previous:
                self.error("the entry block of a region cannot be a successor", at)

    def _check_defined(self, scope: Scope) -> None:
        uses = [forward.use for each in scope.forward.values() for forward in each]
        if uses:
            use = min(uses, key=lambda use: use.at)
            self.error(f"use of undefined value {clipped(use)}", use.at)

    def _block_named(self, name: str) -> int:
        if name not in self.scope.labels:
            self.scope.labels[name] = self._add(BlockNode((), self.born, name))
        return self.scope.labels[name]

    def successor(self, name: str, at: int) -> int:
        self.scope.first_uses.setdefault(name, at)
        return self._block_named(name)

    def start_block(self, name: str | None = None, at: int = 0) -> None:
        slot = self._add(BlockNode((), self.born)) if name is None else self._block_named(name)
        if self.nodes[slot].parent:
            self.error(f"redefinition of block {clipped(f'^{name}')}", at)
        self._link(self.scope.region, slot, self.nodes[slot])
        self.scope.block = slot

    def add_argument(self, type: Type, index: int, location: Location) -> int:
        return self._add(ValueNode(type, self.scope.block, index, location, self.born))

    def add_arguments(self, arguments: Sequence[ParsedArgument]) -> None:
        block = self.scope.block
        slots = []
        for index, each in enumerate(arguments):
            type = each.type or self.error("this argument has no type", each.at)
            slots.append(self.add_argument(type, index, each.location))
            self.define(each.name, slots[-1], each.at)
        self.nodes[block].arguments = tuple(slots)

    # Ops and values

    def add_op(
        self,
        head: Head,
        operands: tuple[int, ...],
        location: Location,
        regions: tuple[int, ...] = (),
        successors: tuple[int, ...] = (),
    ) -> int:
        nodes, slot = self.nodes, self.add_simple_op(head, operands, location)
        nodes[slot].regions, nodes[slot].successors = regions, successors
        for index in range(1, len(head.types)):
            nodes.append(ValueNode(head.types[index], slot, index, None, self.born))
        for order, region in enumerate(regions):
            nodes[region].parent, nodes[region].order = slot, order
        return slot

    def add_simple_op(self, head: Head, operands: tuple[int, ...], location: Location) -> int:
        """Add an op with at most one result, and no regions or successors."""
        op = _new(OpNode)  # as in `OpNode.copy`
        op.head, op.operands, op.location = head, operands, location
        op.born, op.name, op.next = self.born, None, 0
        op.regions = op.successors = op.users = ()
        op.parent = parent = self.scope.block
        nodes = self.nodes
        slot, block = len(nodes), nodes[parent]
        op.previous = last = block.last
        if last:
            previous = nodes[last]
            previous.next, op.order = slot, previous.order + GAP
        else:
            block.first, op.order = slot, 0
        block.last = slot
        self._ops.append(slot)
        nodes.append(op)
        return slot

    def set_operands(self, slot: int, uses: Sequence[Use], types: Sequence[Type]) -> None:
        operands = [0] * len(uses)
        for position, (use, type) in enumerate(zip(uses, types)):
            if use.name in self.values:
                operands[position] = self._resolve(use, type)
            else:
                forward = ForwardReference(use, type, operands, position)
                self.scope.forward.setdefault(use.name, []).append(forward)
        self.nodes[slot].operands = tuple(operands)
        if 0 in operands:
            self._incomplete.append((self.nodes[slot], operands))

    def _resolve(self, use: Use, type: Type) -> int:
        first = self.values[use.name]
        if use.number >= self._group_sizes.get(first, 1):
            self.error(f"{clipped(use)} names a result that does not exist", use.at)
        if first < self.scope.floor:
            self.error(f"{clipped(use)} is defined outside an op that is isolated from it", use.at)
        actual = self.nodes[first + use.number].type
        # Opaque types keep their text, so the same type may appear with different spacing.
        if actual is not type and not differ_only_in_spacing(actual, type):
            found = f"{clipped(use)} has type {clipped(actual)}"
            self.error(f"{found}, but is used as {clipped(type)}", use.at)
        return first + use.number

    def define(self, name: str, slot: int, at: int, count: int = 1) -> None:
        """Bind a name to `count` consecutive values, starting at `slot`."""
        self.nodes[slot].name = name = self._names.setdefault(name, name)
        if self.values.setdefault(name, slot) != slot:
            self.error(f"redefinition of value {clipped('%' + name)}", at)
        if count > 1:
            self._group_sizes[slot] = count
        if self.scope.forward:
            for use, type, operands, position in self.scope.forward.pop(name, ()):
                operands[position] = self._resolve(use, type)

    # Finishing

    def finish(self, filename: str) -> list[Any]:
        """The nodes of the whole program, with its module at `ROOT`."""
        self._check_labels(self.scope)
        self._check_defined(self.scope)
        for node, operands in self._incomplete:
            node.operands = tuple(operands)
        nodes = self.nodes
        root = nodes[ROOT] = self._sole_module() or self._implicit_module(filename)
        for region in root.regions:
            nodes[region].parent = ROOT
        self._record_users()
        return nodes

    def _sole_module(self) -> OpNode | None:
        """Detach and return the file's only top-level op, if that is a module."""
        top = self.nodes[self.scope.block]
        node: OpNode = self.nodes[top.last]
        if not top.last or node.previous or node.head.name != MODULE or node.head.types:
            return None
        # The module is the last node. The file's own region and block are no longer needed.
        del self.nodes[-1], self._ops[-1]
        self.nodes[self.scope.region] = self.nodes[self.scope.block] = None
        node.parent = 0
        return node

    def _implicit_module(self, filename: str) -> OpNode:
        head = Head(MODULE, (), None, DictionaryAttr())
        return OpNode(head, (), (self.scope.region,), (), FileLocation(filename, 0), self.born)

    def _record_users(self) -> None:
        nodes = self.nodes
        popular = []
        for slot in self._ops:
            node = nodes[slot]
            only = (slot,)  # most values have one user, and can share this
            for used in node.operands + node.successors:
                target = nodes[used]
                found = target.users
                if not found:
                    target.users = only
                elif found[-1] != slot:
                    if len(found) == _MAX_COPIED:
                        target.users = [*found]
                        popular.append(target)
                    target.users += only
        for target in popular:
            target.users = users.from_slots(target.users)
