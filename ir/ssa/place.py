"""The engine's side of an `Op`: a place that is kept from one version to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from ..errors import IRError
from ..failure import Failure
from ..handle import Handle, Key
from .naming import describe_op
from .nodes import OpNode, Tombstone
from .origins import fuse_origins
from .traverse import heir, is_inside, nested_ops, nesting, owner_of, parent_op
from .version import ROOT, Program

if TYPE_CHECKING:
    from .value import Value


class Place(Handle):
    """A slot in one version, which holds an op or its tombstone."""

    __slots__ = ("_node", "_operands", "_slot")
    _patience = 50_000
    _stride = 256
    _version: Program

    def __init__(
        self, version: Program, slot: int, _node: OpNode | Tombstone | None = None
    ) -> None:
        self._version = version
        self._slot = slot
        self._node: OpNode | Tombstone = _node or version.content(slot)
        self._operands: tuple[Value, ...] | None = None  # each rule in turn asks for them

    @property
    def is_vacant(self) -> bool:
        return type(self._node) is Tombstone

    @property
    def root(self) -> Self:
        """The module."""
        return type(self)(self._version, heir(self._version.content, ROOT))

    @property
    def _live(self) -> OpNode:
        node = self._node
        if isinstance(node, Tombstone):
            raise IRError(f"the handle is vacant: {node.step.author} removed {describe_op(node)}")
        return node

    @property
    def _key(self) -> Key:
        node = self._node
        return node.head.name if type(node) is OpNode else None

    def _confine(self, later: Self) -> Self:
        step, mine = later._version.step, self._version.step
        if step.previous is not mine and not step.descends_from(mine):
            raise IRError(f"{later._describe()} is in a version that is not a later one of this")
        if step is mine:  # any lens that the caller reads through must stay on
            labels, version = later._version.labels, self._version
            version = version if labels is version.labels else version.but(labels, version.audience)
        else:
            version = later._version.plain()
        slot = heir(version.content, self._slot)
        if later._slot != slot:
            inner = later.parent if later.is_vacant else later
            if inner is not None and is_inside(version.links, inner._slot, slot):
                slot = later._slot
        return (
            later
            if slot == later._slot and version is later._version
            else type(self)(version, slot)
        )

    _keep = _confine

    def _fuse_origins(self, result: Self) -> Self:
        return result._in(fuse_origins(self._version, result._version))

    def _in(self, version: Program) -> Self:
        return type(self)(version, self._slot)

    def _revisit(self, later: Self) -> Self:
        version = later._version
        if version is self._version and type(self._node) is OpNode:
            return self
        slot = heir(version.content, self._slot)
        return later if slot == later._slot else type(self)(version, slot)

    def _next_visit(self, later: Self) -> Self | None:
        place = self._revisit(later)
        if place is self:
            return self
        if place.is_vacant:
            return None
        before, after = self._version.links, place._version.links
        if after(place._slot).parent == before(self._slot).parent:
            return place
        parent = heir(place._version.content, parent_op(before, self._slot))
        return place if parent_op(after, place._slot) == parent else None

    def _follow(self, later: Self) -> Self | Failure:
        get, slot = later._version.content, self._slot
        while type(node := get(slot)) is Tombstone:
            if node.heir and node.was.regions and _name(get(node.heir)) == _name(node):
                slot = node.heir  # a loop rebuilt with other results is still that loop
                continue
            # Follow the results if one op now defines them all, as after folding or CSE.
            results = range(slot, slot + len(node.was.head.types))
            owners = {owner_of(get, get(result).value) for result in results}
            slot = (owners.pop() if len(owners) == 1 else 0) or node.heir
            if not slot:
                how = "replaced by no single op" if node.value else "erased"
                return Failure(f"{describe_op(node)} was {how}, by {node.step.author}")
        return type(self)(later._version, slot)

    def _describe(self) -> str:
        text = describe_op(self._node)
        return f"the vacant place of {text}" if self.is_vacant else text

    def _size(self, enough: int) -> int:
        return self._version.size

    def _bulk(self) -> int:
        return len(nested_ops(self._version.plain().node, self.root._slot))

    def _has_outgrown(self, limit: int) -> bool:
        return self._version.size > limit  # what is erased leaves a tombstone

    def _is_too_deep(self, start: Self) -> bool:
        depth, get = 0, self._version.plain().node
        slot = 0 if self.is_vacant else self._slot
        while slot := slot and parent_op(get, slot):
            depth += 1
        return depth > 1000 and depth > 2 * nesting(start._version.plain().node, start.root._slot)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Place)
            and self._slot == other._slot
            and self._version.step is other._version.step
        )

    def __hash__(self) -> int:
        return self._slot


def _name(node: OpNode | Tombstone) -> str:
    found: OpNode = node.was if isinstance(node, Tombstone) else node
    return found.head.name
