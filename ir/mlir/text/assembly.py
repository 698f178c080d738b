"""Putting parsed ops together: nodes, their links, and what each name stands for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import define, field

from ..attributes import DictionaryAttr, FileLocation, Location, Type
from ..store import users
from ..store.nodes import GAP, BlockNode, Head, OpNode, RegionNode, ValueNode
from ..store.version import ROOT
from .errors import clipped
from .records import ParsedArgument, Use
from .scanner import Scanner

MODULE = "builtin.module"


class Forward(NamedTuple):
    """An operand whose value is not defined yet."""

    use: Use
    type: Type
    operands: list[int]
    position: int


@define
class Scope:
    """A region that is being read."""

    region: int
    floor: int
    """Values in slots below this are outside an isolated op, and out of reach."""
    block: int = 0
    names: list[str] = field(factory=list)
    forward: dict[str, list[Forward]] = field(factory=dict)
    labels: dict[str, int] = field(factory=dict)
    mentions: dict[str, int] = field(factory=dict)
    """Where each label was first named as a successor."""


class Assembly:
    def __init__(self, scanner: Scanner) -> None:
        self.error = scanner.error
        self.born = object()
        self.nodes: list[Any] = [None, None]
        self.values: dict[str, int] = {}
        """The slot of each visible name's first value."""
        self._group_sizes: dict[int, int] = {}
        self._names: dict[str, str] = {}
        self._patched: list[tuple[OpNode, list[int]]] = []
        self.scopes = [Scope(self.region(), 0)]
        self.scope = self.scopes[0]
        self.start_block()

    def _add(self, node: object) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _link(self, parent: int, slot: int, node: OpNode | BlockNode) -> None:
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
        self.scope = Scope(region, region if isolated else self.scope.floor)
        self.scopes.append(self.scope)
        return region

    def close_region(self) -> None:
        scope = self.scopes.pop()
        self._check_labels(scope)
        if scope.floor == scope.region:
            self._check_defined(scope)
        for name in scope.names:
            del self.values[name]
        self.scope = outer = self.scopes[-1]
        # Merging the smaller into the larger keeps deep nests from moving each use many times.
        fewer, outer.forward = sorted((scope.forward, outer.forward), key=len)
        for name, uses in fewer.items():
            outer.forward.setdefault(name, []).extend(uses)

    def _check_labels(self, scope: Scope) -> None:
        for name, at in scope.mentions.items():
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

    def _labelled(self, name: str) -> int:
        if name not in self.scope.labels:
            self.scope.labels[name] = self._add(BlockNode((), self.born, name))
        return self.scope.labels[name]

    def successor(self, name: str, at: int) -> int:
        self.scope.mentions.setdefault(name, at)
        return self._labelled(name)

    def start_block(self, name: str | None = None, at: int = 0) -> None:
        slot = self._add(BlockNode((), self.born)) if name is None else self._labelled(name)
        if self.nodes[slot].parent:
            self.error(f"redefinition of block {clipped(f'^{name}')}", at)
        self._link(self.scope.region, slot, self.nodes[slot])
        self.scope.block = slot

    def add_arguments(self, arguments: Sequence[ParsedArgument]) -> None:
        block = self.scope.block
        slots = []
        for index, each in enumerate(arguments):
            type = each.type or self.error("this argument has no type", each.at)
            slots.append(self._add(ValueNode(type, block, index, each.location, self.born)))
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
        nodes = self.nodes
        slot = len(nodes)
        node = OpNode(head, operands, regions, successors, location, self.born)
        nodes.append(node)
        self._link(self.scope.block, slot, node)
        if regions or len(head.types) > 1:
            for index, type in enumerate(head.types[1:], 1):
                nodes.append(ValueNode(type, slot, index, None, self.born))
            for order, region in enumerate(regions):
                nodes[region].parent, nodes[region].order = slot, order
        return slot

    def set_operands(self, slot: int, uses: Sequence[Use], types: Sequence[Type]) -> None:
        operands = [0] * len(uses)
        for position, (use, type) in enumerate(zip(uses, types)):
            if use.name in self.values:
                operands[position] = self._resolve(use, type)
            else:
                forward = Forward(use, type, operands, position)
                self.scope.forward.setdefault(use.name, []).append(forward)
        self.nodes[slot].operands = tuple(operands)
        if 0 in operands:
            self._patched.append((self.nodes[slot], operands))

    def _resolve(self, use: Use, type: Type) -> int:
        first = self.values[use.name]
        if use.number >= self._group_sizes.get(first, 1):
            self.error(f"{clipped(use)} names a result that does not exist", use.at)
        if first < self.scope.floor:
            self.error(f"{clipped(use)} is defined outside an op that is isolated from it", use.at)
        actual = self.nodes[first + use.number].type
        # A dialect's text is kept as written, so one type may come spaced in two ways.
        if actual is not type and "".join(str(actual).split()) != "".join(str(type).split()):
            found = f"{clipped(use)} has type {clipped(actual)}"
            self.error(f"{found}, but is used as {clipped(type)}", use.at)
        return first + use.number

    def define(self, name: str, slot: int, at: int, count: int = 1) -> None:
        """Give a name to `count` values from `slot` on."""
        if name in self.values:
            self.error(f"redefinition of value {clipped('%' + name)}", at)
        self.nodes[slot].name = name = self._names.setdefault(name, name)
        self.values[name] = slot
        scope = self.scope
        scope.names.append(name)
        if count > 1:
            self._group_sizes[slot] = count
        if scope.forward:
            for use, type, operands, position in scope.forward.pop(name, ()):
                operands[position] = self._resolve(use, type)

    # The end

    def finish(self, filename: str) -> list[Any]:
        """The nodes of the whole program, with its module at `ROOT`."""
        self._check_labels(self.scope)
        self._check_defined(self.scope)
        for node, operands in self._patched:
            node.operands = tuple(operands)
        nodes = self.nodes
        root = nodes[ROOT] = self._sole_module() or self._implicit_module(filename)
        for region in root.regions:
            nodes[region].parent = ROOT
        self._record_users()
        return nodes

    def _sole_module(self) -> OpNode | None:
        """Take out the file's one op, if that is a module."""
        top = self.nodes[self.scope.block]
        node: OpNode = self.nodes[top.last]
        if not top.last or node.previous or node.head.name != MODULE or node.head.types:
            return None
        # An op comes after all that it holds, and the file's own region and block come first.
        self.nodes.pop()
        self.nodes[self.scope.region] = self.nodes[self.scope.block] = None
        node.parent = 0
        return node

    def _implicit_module(self, filename: str) -> OpNode:
        head = Head(MODULE, (), None, DictionaryAttr())
        return OpNode(head, (), (self.scope.region,), (), FileLocation(filename, 0), self.born)

    def _record_users(self) -> None:
        nodes = self.nodes
        many: dict[int, list[int]] = {}
        for slot, node in enumerate(nodes):
            if node.__class__ is OpNode:
                for used in node.operands + node.successors:
                    target = nodes[used]
                    if not target.users:  # most values have one user, and need no list
                        target.users = (slot,)
                    elif (found := many.setdefault(used, [*target.users]))[-1] != slot:
                        found.append(slot)
        for used, found in many.items():
            nodes[used].users = users.from_slots(found)
