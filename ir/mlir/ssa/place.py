"""How an `Op` implements the interface of `Handle`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from ...core.errors import IRError
from ...core.failure import Failure
from ...core.handle import Handle, Key
from ...core.meter import Meter
from ..store.naming import describe_op
from ..store.nodes import OpNode, Tombstone
from ..store.origins import fuse_origins
from ..store.traverse import is_inside, nested_ops, nesting, owner_of, parent_op, replacement
from ..store.version import ROOT, Program

if TYPE_CHECKING:
    from .value import Value


class _ProgramMeter(Meter):
    check_interval = 256

    def size(self, place: Place, enough: int) -> int:
        return place.ir_version.size

    def node_count(self, place: Place) -> int:
        return len(nested_ops(place.ir_version.plain().node, place.root.ir_slot))

    def is_larger(self, place: Place, limit: int) -> bool:
        return place.ir_version.size > limit  # an erased node keeps its slot, as a tombstone

    def is_too_deep(self, place: Place, start: Place) -> bool:
        depth, get = 0, place.ir_version.plain().node
        slot = 0 if place.is_vacant else place.ir_slot
        while slot := slot and parent_op(get, slot):
            depth += 1
        return depth > 1000 and depth > 2 * nesting(
            start.ir_version.plain().node, start.root.ir_slot
        )


class Place(Handle):
    """A slot in one version, which holds an op or its tombstone."""

    __slots__ = ("_node", "_operands", "ir_slot")
    ir_meter = _ProgramMeter()
    ir_version: Program

    def __init__(
        self, version: Program, slot: int, _node: OpNode | Tombstone | None = None
    ) -> None:
        self.ir_version = version
        self.ir_slot = slot
        self._node: OpNode | Tombstone = _node or version.content(slot)
        self._operands: tuple[Value, ...] | None = None  # cached, as every rule reads them

    @property
    def is_vacant(self) -> bool:
        """Whether its op has been erased, or replaced by existing values."""
        return type(self._node) is Tombstone

    @property
    def root(self) -> Self:
        """The outermost op, which is usually a module."""
        return type(self)(self.ir_version, replacement(self.ir_version.content, ROOT))

    @property
    def ir_node(self) -> OpNode:
        node = self._node
        if isinstance(node, Tombstone):
            raise IRError(f"the handle is vacant: {node.step.author} removed {describe_op(node)}")
        return node

    @property
    def ir_position(self) -> int:
        return self.ir_slot

    @property
    def ir_key(self) -> Key:
        node = self._node
        return node.head.name if type(node) is OpNode else None

    def ir_confine(self, later: Self) -> Self:
        step, mine = later.ir_version.step, self.ir_version.step
        if step.previous is mine and type(later.ir_version) is Program:
            node = later._node  # most rules make one edit, and return the place of their op
            if later.ir_slot == self.ir_slot and not (type(node) is Tombstone and node.replacement):
                return later
        if step.previous is not mine and not step.descends_from(mine):
            raise IRError(f"{later.ir_describe()} is in a version that is not a later one of this")
        if step is mine:  # any lens that the caller reads through must be kept
            labels, version = later.ir_version.labels, self.ir_version
            version = (
                version if labels is version.labels else version.but(labels, version.listeners)
            )
        else:
            version = later.ir_version.plain()
        slot = replacement(version.content, self.ir_slot)
        if later.ir_slot != slot:
            inner = later.parent if later.is_vacant else later
            if inner is not None and is_inside(version.links, inner.ir_slot, slot):
                slot = later.ir_slot
        return (
            later
            if slot == later.ir_slot and version is later.ir_version
            else type(self)(version, slot)
        )

    ir_clamp = ir_confine

    def ir_finish_rewrite(self, result: Self) -> Self:
        return result.ir_with_version(fuse_origins(self.ir_version, result.ir_version))

    def ir_with_version(self, version: Program) -> Self:
        return type(self)(version, self.ir_slot)

    def ir_revisit(self, later: Self) -> Self:
        version = later.ir_version
        if version is self.ir_version and type(self._node) is OpNode:
            return self
        slot = replacement(version.content, self.ir_slot)
        return later if slot == later.ir_slot else type(self)(version, slot)

    ir_return = ir_revisit

    def ir_revisit_child(self, later: Self) -> Self | None:
        place = self.ir_revisit(later)
        if place is self:
            return self
        if place.is_vacant:
            return None
        before, after = self.ir_version.links, place.ir_version.links
        if after(place.ir_slot).parent == before(self.ir_slot).parent:
            return place
        parent = replacement(place.ir_version.content, parent_op(before, self.ir_slot))
        return place if parent_op(after, place.ir_slot) == parent else None

    def ir_track(self, later: Self) -> Self | Failure:
        get, slot = later.ir_version.content, self.ir_slot
        while type(node := get(slot)) is Tombstone:
            if node.heirs:
                made = f"{node.step.author} made {node.heirs} ops from it"
                return Failure(f"{describe_op(node)} is now ambiguous: {made}")
            if (
                node.replacement
                and node.was.regions
                and _name(get(node.replacement)) == _name(node)
            ):
                slot = node.replacement  # a loop rebuilt with other results is still that loop
                continue
            # Follow the results if one op now defines them all, as after folding or CSE.
            results = range(slot, slot + len(node.was.head.types))
            owners = {owner_of(get, get(result).value) for result in results}
            slot = (owners.pop() if len(owners) == 1 else 0) or node.replacement
            if not slot:
                how = "replaced by no single op" if node.value else "erased"
                return Failure(f"{describe_op(node)} was {how}, by {node.step.author}")
        return type(self)(later.ir_version, slot)

    def ir_describe(self) -> str:
        text = describe_op(self._node)
        return f"the vacant place of {text}" if self.is_vacant else text

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Place)
            and self.ir_slot == other.ir_slot
            and self.ir_version.step is other.ir_version.step
        )

    def __hash__(self) -> int:
        return self.ir_slot


def _name(node: OpNode | Tombstone) -> str:
    found: OpNode = node.was if isinstance(node, Tombstone) else node
    return found.head.name
