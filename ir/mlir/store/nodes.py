"""What a slot of the table holds. Nodes refer to each other by slot; slot 0 means "none".

An op owns regions, a region a list of blocks and a block a list of ops. The lists are linked by
`previous` and `next`, and `order` increases along each, so "comes before" is one comparison.

Every value has a slot. An op's first result shares the op's own, and the others are `ValueNode`s
in the slots right after it.

`born` is an object unique to the parse or the edit that made the node. Sibling versions allocate
the same slots, so only the pair (slot, born) is an identity.

These are plain slotted classes because frozen ones take three times as long to build. A node may
be changed only until a table holds it: after that, `copy` it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from attrs import define

from ..attributes import DictionaryAttr

if TYPE_CHECKING:
    from ...core.history import Step
    from ..attributes import Attribute, Location, Type
    from .users import Users

_new = object.__new__

GAP = 1 << 20
"""The distance between the `order` keys of neighbours in a fresh list."""


class Head(NamedTuple):
    """What an op is, apart from its operands and its place. Similar ops share one."""

    name: str
    types: tuple[Type, ...]
    properties: Attribute | None
    attributes: DictionaryAttr


@define(eq=False, weakref_slot=False, repr=False)
class OpNode:
    head: Head
    operands: tuple[int, ...]
    """A long one may be a `Substituted`, which behaves as a tuple."""
    regions: tuple[int, ...]
    successors: tuple[int, ...]
    location: Location
    born: object
    name: str | None = None
    """What the first result was called in the text, without the `%`."""
    users: Users = ()
    parent: int = 0
    previous: int = 0
    next: int = 0
    order: int = 0

    @property
    def type(self) -> Type:
        return self.head.types[0]

    def copy(self) -> OpNode:
        made = _new(OpNode)  # a third faster than calling the class
        made.head = self.head
        made.operands = self.operands
        made.regions = self.regions
        made.successors = self.successors
        made.location = self.location
        made.born = self.born
        made.name = self.name
        made.users = self.users
        made.parent = self.parent
        made.previous = self.previous
        made.next = self.next
        made.order = self.order
        return made


@define(eq=False, weakref_slot=False, repr=False)
class ValueNode:
    """A block's argument, or an op's result other than the first."""

    type: Type
    owner: int
    index: int
    location: Location | None
    """An argument's location. A result has its op's."""
    born: object
    name: str | None = None
    """For a result, None means that it is grouped with the one before, as in `%r:2`."""
    users: Users = ()

    def copy(self) -> ValueNode:
        return ValueNode(
            self.type, self.owner, self.index, self.location, self.born, self.name, self.users
        )


@define(eq=False, weakref_slot=False, repr=False)
class BlockNode:
    arguments: tuple[int, ...]
    born: object
    name: str | None = None
    users: Users = ()
    """The ops that have this block as a successor."""
    first: int = 0
    last: int = 0
    parent: int = 0
    previous: int = 0
    next: int = 0
    order: int = 0

    def copy(self) -> BlockNode:
        return BlockNode(
            self.arguments, self.born, self.name, self.users, self.first, self.last,
            self.parent, self.previous, self.next, self.order,
        )  # fmt: skip


@define(eq=False, weakref_slot=False, repr=False)
class RegionNode:
    born: object
    first: int = 0
    last: int = 0
    parent: int = 0
    order: int = 0
    """Which of its op's regions this is."""

    def copy(self) -> RegionNode:
        return RegionNode(self.born, self.first, self.last, self.parent, self.order)


class Tombstone:
    """What is left in the slot of an erased node, so that old handles can be tracked."""

    __slots__ = (
        "_kept", "_location", "_name", "_parent", "_previous",
        "born", "heirs", "replacement", "step", "value",
    )  # fmt: skip

    def __init__(self, was: Any, step: Step, replacement: int = 0, value: int = 0) -> None:
        self.born: object = was.born
        self.step = step
        self.replacement = replacement
        """The op that was put in this op's place."""
        self.value = value
        """The value that replaced this value."""
        self.heirs = 0
        """If a tool made several ops from this op, and any of them may stand for it: how many."""
        self._kept = was

    def shrink(self) -> None:
        """Keep only what names and places an op without regions. Tracking reads nothing else."""
        if type(was := self._kept) is OpNode and not was.regions:
            self._location, self._name = was.location, was.name
            self._parent, self._previous = was.parent, was.previous
            self._kept = _bare_head(was.head.name, was.head.types)

    @property
    def was(self) -> Any:
        """The node as it last was, without what `shrink` has let go."""
        if type(self._kept) is not Head:
            return self._kept
        node = OpNode(self._kept, (), (), (), self._location, self.born, self._name)
        node.parent, node.previous = self._parent, self._previous
        return node


@lru_cache(4096)
def _bare_head(name: str, types: tuple[Type, ...]) -> Head:
    return Head(name, types, None, DictionaryAttr())


Node: TypeAlias = OpNode | ValueNode | BlockNode | RegionNode | Tombstone
