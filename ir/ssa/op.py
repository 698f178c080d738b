"""The handle for SSA programs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ..attributes import UNKNOWN_LOCATION, Attribute, DictionaryAttr, Location, Type
from ..errors import IRError
from ..failure import Failure
from ..handle import Handle, Key, Sweep
from . import edits, structure, value
from .dominance import obstacle
from .drafts import Draft, Operand
from .naming import describe_op
from .nodes import Head, OpNode, Tombstone
from .origins import fuse_origins
from .patterns import Matchable
from .registry import Traits, traits
from .traverse import child_ops, heir, is_inside, nested_ops, nesting, parent_op
from .version import ROOT, Program

Replacement: TypeAlias = "Operand | Iterable[Operand]"

_NOTHING = DictionaryAttr()


class Op(Handle, Matchable):
    """An op in one version of a program. Every edit returns an `Op` in a new version.

    After its op is erased or replaced by existing values, the handle is *vacant*: it has no
    children, and rules fail on it, but it keeps its position.
    """

    __slots__ = ("_node", "_operands", "_slot")
    __match_args__ = ("name", "operands")
    _patience = 50_000
    _stride = 256
    _version: Program

    def __init__(self, version: Program, slot: int) -> None:
        self._version = version
        self._slot = slot
        self._node: OpNode | Tombstone = version.content(slot)
        self._operands: tuple[value.Value, ...] | None = None  # each rule in turn asks for them

    # What it is

    @property
    def is_vacant(self) -> bool:
        return type(self._node) is Tombstone

    @property
    def head(self) -> Head:
        """Its name, result types, properties and attributes."""
        return self._live.head

    @property
    def name(self) -> str:
        node = self._node
        return (node if type(node) is OpNode else self._live).head.name

    @property
    def traits(self) -> Traits:
        return traits(self.name)

    @property
    def operands(self) -> tuple[value.Value, ...]:
        if self._operands is None:
            node, version, make = self._node, self._version, value.Value
            slots = (node if type(node) is OpNode else self._live).operands
            if len(slots) == 2:  # nearly every rule comes through here, and most for a binary op
                self._operands = make(version, slots[0]), make(version, slots[1])
            else:
                self._operands = tuple([make(version, slot) for slot in slots])
        return self._operands

    @property
    def results(self) -> tuple[value.Value, ...]:
        slots = range(self._slot, self._slot + len(self._live.head.types))
        return tuple([value.Value(self._version, slot) for slot in slots])

    @property
    def result(self) -> value.Value:
        """Its one result."""
        if (count := len(self._live.head.types)) != 1:
            raise IRError(f"{self._describe()} has {count} results, not one: see `results`")
        return value.Value(self._version, self._slot)

    @property
    def type(self) -> Type:
        """The type of its one result."""
        return self.result.type

    @property
    def properties(self) -> Mapping[str, Attribute]:
        """The attributes that belong to its definition, written `<{...}>`."""
        found = self._live.head.properties
        return found if isinstance(found, DictionaryAttr) else _NOTHING

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        """The attributes that anyone may add, written `{...}`."""
        return self._live.head.attributes

    @property
    def regions(self) -> tuple[structure.Region, ...]:
        return tuple([structure.Region(self._version, slot) for slot in self._live.regions])

    @property
    def successors(self) -> tuple[structure.Block, ...]:
        return tuple([structure.Block(self._version, slot) for slot in self._live.successors])

    @property
    def location(self) -> Location:
        return self._live.location

    # Where it is

    @property
    def root(self) -> Op:
        """The module."""
        return Op(self._version, heir(self._version.content, ROOT))

    @property
    def block(self) -> structure.Block | None:
        block = edits.position(self._version.links, self._slot)[0]
        return structure.Block(self._version, block) if block else None

    @property
    def parent(self) -> Op | None:
        block = self.block
        return block.parent if block else None

    @property
    def previous(self) -> Op | None:
        """The op before this one in its block."""
        slot = edits.position(self._version.links, self._slot)[1]
        return Op(self._version, slot) if slot else None

    @property
    def next(self) -> Op | None:
        """The op after this one in its block."""
        get = self._version.links
        block, previous = edits.position(get, self._slot, after=True)
        slot = get(previous).next if previous else block and get(block).first
        return Op(self._version, slot) if slot else None

    @property
    def users(self) -> tuple[Op, ...]:
        """The ops that use any of its results, each once."""
        return tuple(dict.fromkeys(user for result in self.results for user in result.users))

    def children(self) -> Iterator[Op]:
        if type(self._node) is OpNode and self._node.regions:
            version = self._version
            return (Op(version, slot) for slot in child_ops(version.links, self._slot))
        return iter(())

    def is_before(self, other: Op) -> bool:
        """Does this op come before another of the same block? It takes constant time."""
        mine, theirs = (self._version.links(edits.slot_in(self, op)) for op in (self, other))
        if mine.parent != theirs.parent:
            raise IRError(f"{self._describe()} and {other._describe()} are in different blocks")
        return bool(mine.order < theirs.order)

    def encloses(self, other: Op) -> bool:
        """Is `other` this op, or nested in it?"""
        return is_inside(self._version.links, edits.slot_in(self, other), self._slot)

    def dominates(self, other: Op) -> bool:
        """Could `other` use this op's results?"""
        source, user = edits.slot_in(self, self), edits.slot_in(self, other)
        return not obstacle(self._version.node, source, user, across_blocks=True)

    # Edits

    def replace(
        self, *values: Replacement, before: Iterable[Draft] = (), retype: bool = False
    ) -> Op:
        """Erase this op, and let `values` stand for its results.

        An op or a draft gives all its results. Drafts are placed here, after those in `before`.
        The handle is at the last draft placed, or vacant if there is none. The types must stay the
        same, unless `retype`.
        """
        return Op(*edits.replace(self, values, before, retype))

    def erase(self) -> Op:
        """Erase this op, whose results must be unused, and all in it. The handle is vacant.

        After `replace_uses` with a draft, it completes a `replace`, and the handle is at that op.
        """
        return Op(*edits.erase(self))

    def insert(self, *drafts: Draft, after: bool = False) -> Op:
        """Place drafts before this op, or `after` it. The handle is at the last of them."""
        return Op(*edits.insert(self, drafts, after))

    def move(self, *, before: Op | None = None, after: Op | None = None) -> Op:
        """Move this op to just before or just after another."""
        anchor = before or after
        if anchor is None or (before and after):
            raise TypeError("move() takes either before= or after=")
        return Op(*edits.move(self, anchor, after is not None))

    def inline(self, block: structure.Block, arguments: Sequence[Operand] = ()) -> Op:
        """Replace this op by the ops of a block, and its results by what the block yields.

        One of its own blocks is moved here, and any other is copied.
        """
        return Op(*edits.inline(self, block, arguments))

    def set_operands(self, *operands: Replacement) -> Op:
        return Op(*edits.set_operands(self, operands))

    def set_operand(self, index: int, operand: Operand) -> Op:
        operands: list[Operand] = list(self.operands)
        if not -len(operands) <= index < len(operands):
            raise IRError(f"{self._describe()} has no operand {index}")
        operands[index] = operand
        return self.set_operands(operands)

    def set_successors(self, *blocks: structure.Block) -> Op:
        return Op(*edits.set_successors(self, blocks))

    def set_attributes(self, values: Mapping[str, object] | None = None, /, **more: object) -> Op:
        """Add or change attributes. A value of None removes one."""
        attributes = _updated(self.attributes, {**(values or {}), **more})
        return Op(*edits.set_head(self, self.head._replace(attributes=attributes)))

    def set_properties(self, values: Mapping[str, object] | None = None, /, **more: object) -> Op:
        """Add or change properties. A value of None removes one."""
        properties = _updated(self.properties, {**(values or {}), **more})
        if properties is self.properties:
            return self
        if not isinstance(self.head.properties, DictionaryAttr | None):
            raise IRError(f"the properties of {self._describe()} are not a dictionary")
        return Op(*edits.set_head(self, self.head._replace(properties=properties or None)))

    def set_location(self, location: Location) -> Op:
        return Op(*edits.set_location(self, location))

    def clone(self, substitution: Mapping[value.Value, Operand] | None = None) -> Draft:
        """A draft of a copy of this op, which uses `substitution[v]` wherever this uses `v`."""
        substitution = substitution or {}
        inner = {}
        if substitution and self.regions:
            used = (operand for op in self.walk() for operand in op.operands)
            inner = {v: substitution[v] for v in used if v in substitution}
        return Draft.__new__(Draft)._fill(
            self.head,
            tuple(substitution.get(operand, operand) for operand in self.operands),
            self.regions,
            self.successors,
            self.location,
            tuple(result.name for result in self.results),
            inner,
        )

    def labelled_value(self, name: str) -> value.Value | Failure:
        """The value that `name` labels, in this version, or the one result of the op it labels."""
        found: Op | value.Value | Failure = self._labelled(name)
        if not isinstance(found, Op):
            return found
        if len(results := found.results) != 1:
            return Failure(f"the label {name!r} is on an op with {len(results)} results")
        return results[0]

    def commutations(self) -> Iterator[Op]:
        """This op, seen in each order of the operands of the commutative ops that you look at.

        `for view in op.commutations(): match view: ...` matches up to commutativity, at any depth.
        """
        from .commuting import commutations

        return commutations(self)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Op)
            and self._slot == other._slot
            and self._version.step is other._version.step
        )

    def __hash__(self) -> int:
        return self._slot

    def __repr__(self) -> str:
        return f"<Op {self._describe()}>"

    def __str__(self) -> str:
        from ..text import to_text  # which imports this module

        return repr(self) if self.is_vacant else to_text(self)

    def _repr_html_(self) -> str:
        from ..display import as_html

        return as_html(self._describe(), "" if self.is_vacant else str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """The program and the place. The history, and so the labels, stay behind."""
        from .pickling import flatten, restore

        return restore, flatten(self)

    # The engine's side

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

    @property
    def _subject(self) -> Op:
        return self

    @property
    def _matched(self) -> Op | None:
        return None if self.is_vacant else self

    def _value_at(self, slot: int) -> value.Value:
        return value.Value(self._version, slot)

    def _as_value(self) -> value.Value:
        return self.result

    def _adopt(self, outcome: Any) -> Handle:
        if type(outcome) is Op:
            return self._confine(outcome)
        if isinstance(outcome, Draft | value.Value):
            return self.replace(outcome)
        raise TypeError(f"a rule returns an Op, None or a Failure, not {outcome!r}")

    def _confine(self, later: Op) -> Op:
        step, mine = later._version.step, self._version.step
        if step.previous is not mine and not step.descends_from(mine):
            raise IRError(f"{later._describe()} is in a version that is not a later one of this")
        version = later._version.plain()
        if step is mine:  # any lens that the caller reads through must stay on
            labels, version = version.labels, self._version
            version = version if labels is version.labels else version.but(labels, version.audience)
        slot = heir(version.content, self._slot)
        if later._slot != slot:
            inner = later.parent if later.is_vacant else later
            if inner is not None and is_inside(version.links, inner._slot, slot):
                slot = later._slot
        return later if slot == later._slot and version is later._version else Op(version, slot)

    _keep = _confine

    def _fuse_origins(self, result: Op) -> Op:
        return result._in(fuse_origins(self._version, result._version))

    def _in(self, version: Program) -> Op:
        return Op(version, self._slot)

    def _revisit(self, later: Op) -> Op:
        version = later._version
        if version is self._version and type(self._node) is OpNode:
            return self
        slot = heir(version.content, self._slot)
        return later if slot == later._slot else Op(version, slot)

    def _next_visit(self, later: Op) -> Op | None:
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

    def _follow(self, later: Op) -> Op | Failure:
        get, slot = later._version.content, self._slot
        while type(node := get(slot)) is Tombstone:
            if node.heir and node.was.regions and _name(get(node.heir)) == _name(node):
                slot = node.heir  # a loop rebuilt with other results is still that loop
                continue
            # Follow the results if one op now defines them all, as after folding or CSE.
            results = range(slot, slot + len(node.was.head.types))
            owners = {value.owner_of(get, get(result).value) for result in results}
            slot = (owners.pop() if len(owners) == 1 else 0) or node.heir
            if not slot:
                how = "replaced by no single op" if node.value else "erased"
                return Failure(f"{describe_op(node)} was {how}, by {node.step.author}")
        return Op(later._version, slot)

    def _describe(self) -> str:
        text = describe_op(self._node)
        return f"the vacant place of {text}" if self.is_vacant else text

    def _size(self, enough: int) -> int:
        return self._version.size

    def _bulk(self) -> int:
        return len(nested_ops(self._version.plain().node, self.root._slot))

    def _has_outgrown(self, limit: int) -> bool:
        return self._version.size > limit  # what is erased leaves a tombstone

    def _is_too_deep(self, start: Op) -> bool:
        depth, get = 0, self._version.plain().node
        slot = 0 if self.is_vacant else self._slot
        while slot := slot and parent_op(get, slot):
            depth += 1
        return depth > 1000 and depth > 2 * nesting(start._version.plain().node, start.root._slot)

    def _sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        from .sweep import sweep

        return sweep(self, admits, post_order, local)


def _name(node: OpNode | Tombstone) -> str:
    found: OpNode = node.was if isinstance(node, Tombstone) else node
    return found.head.name


def _updated(old: Mapping[str, Attribute], changes: Mapping[str, object]) -> DictionaryAttr:
    return DictionaryAttr({k: v for k, v in {**old, **changes}.items() if v is not None})


def build(draft: Draft) -> Op:
    """A new program whose outermost op is `draft`, usually a `builtin.module`."""
    return Op(*edits.start(draft, UNKNOWN_LOCATION))
