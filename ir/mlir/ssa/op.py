"""The handle for MLIR programs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ...core.errors import IRError
from ...core.failure import Failure
from ...core.handle import Handle, Key, Sweep, find_label
from ...core.notebook import as_html
from .. import hooks
from ..attributes import UNKNOWN_LOCATION, Attribute, DictionaryAttr, Location, Type
from ..store.dominance import why_not_visible
from ..store.nodes import Head, OpNode
from ..store.registry import Traits, traits
from ..store.traverse import child_ops, is_inside
from . import edits, structure, value
from .compare import same_op
from .drafts import Draft, Operand
from .patterns import Matchable
from .place import Place

Replacement: TypeAlias = "Operand | Iterable[Operand]"

_NOTHING = DictionaryAttr()
_new = object.__new__


class Op(Place, Matchable):
    """An op in one version of a program. Every edit returns an `Op` in a new version.

    After its op is erased or replaced by existing values, the handle is *vacant*: it has no
    children, and rules fail on it, but it keeps its position.
    """

    __slots__ = ()
    __match_args__ = ("name", "operands")

    # What it is

    @property
    def head(self) -> Head:
        """Its name, result types, properties and attributes."""
        node = self._node
        return (node if type(node) is OpNode else self.ir_node).head

    @property
    def name(self) -> str:
        """Its full name, such as `arith.addi`."""
        node = self._node
        return (node if type(node) is OpNode else self.ir_node).head.name

    @property
    def traits(self) -> Traits:
        """What its definition lets the engine assume. For an unknown op, that is nothing."""
        return traits(self.name)

    @property
    def operands(self) -> tuple[value.Value, ...]:
        """The values that it uses, in order."""
        if self._operands is None:
            node, found = self._node, []
            for slot in (node if type(node) is OpNode else self.ir_node).operands:
                # Nearly every rule reads operands, and calling the class takes twice as long.
                made = _new(value.Value)
                made.ir_version = self.ir_version
                made.ir_slot = slot
                found.append(made)
            self._operands = tuple(found)
        return self._operands

    @property
    def results(self) -> tuple[value.Value, ...]:
        """The values that it defines, in order."""
        slots = range(self.ir_slot, self.ir_slot + len(self.ir_node.head.types))
        return tuple([value.Value(self.ir_version, slot) for slot in slots])

    @property
    def result(self) -> value.Value:
        """Its one result."""
        if (count := len(self.ir_node.head.types)) != 1:
            raise IRError(f"{self.ir_describe()} has {count} results, not one: see `results`")
        return value.Value(self.ir_version, self.ir_slot)

    @property
    def type(self) -> Type:
        """The type of its one result."""
        types = self.ir_node.head.types
        return types[0] if len(types) == 1 else self.result.type

    @property
    def properties(self) -> Mapping[str, Attribute]:
        """The attributes that belong to its definition, written `<{...}>`."""
        found = self.ir_node.head.properties
        return found if isinstance(found, DictionaryAttr) else _NOTHING

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        """The attributes that anyone may add, written `{...}`."""
        return self.ir_node.head.attributes

    @property
    def regions(self) -> tuple[structure.Region, ...]:
        """Its regions, in order."""
        return tuple([structure.Region(self.ir_version, slot) for slot in self.ir_node.regions])

    @property
    def successors(self) -> tuple[structure.Block, ...]:
        """The blocks that it may branch to."""
        return tuple([structure.Block(self.ir_version, slot) for slot in self.ir_node.successors])

    @property
    def location(self) -> Location:
        """Where it came from in the source."""
        return self.ir_node.location

    # Where it is

    @property
    def block(self) -> structure.Block | None:
        """The block that it is in, or None for the outermost op."""
        block = edits.position(self.ir_version.links, self.ir_slot)[0]
        return structure.Block(self.ir_version, block) if block else None

    @property
    def parent(self) -> Op | None:
        block = self.block
        return block.parent if block else None

    @property
    def previous(self) -> Op | None:
        """The op before this one in its block."""
        slot = edits.position(self.ir_version.links, self.ir_slot)[1]
        return Op(self.ir_version, slot) if slot else None

    @property
    def next(self) -> Op | None:
        """The op after this one in its block."""
        get = self.ir_version.links
        block, previous = edits.position(get, self.ir_slot, after=True)
        slot = get(previous).next if previous else block and get(block).first
        return Op(self.ir_version, slot) if slot else None

    @property
    def users(self) -> tuple[Op, ...]:
        """The ops that use any of its results, each once."""
        return tuple(dict.fromkeys(user for result in self.results for user in result.users))

    def children(self) -> Iterator[Op]:
        if type(self._node) is OpNode and self._node.regions:
            version = self.ir_version
            return (Op(version, slot) for slot in child_ops(version.links, self.ir_slot))
        return iter(())

    def is_before(self, other: Op) -> bool:
        """Whether this op comes before another of the same block. It takes constant time."""
        mine, theirs = (self.ir_version.links(edits.slot_in(self, op)) for op in (self, other))
        if mine.parent != theirs.parent:
            raise IRError(f"{self.ir_describe()} and {other.ir_describe()} are in different blocks")
        return bool(mine.order < theirs.order)

    def encloses(self, other: Op) -> bool:
        """Whether `other` is this op, or is nested in it."""
        return is_inside(self.ir_version.links, edits.slot_in(self, other), self.ir_slot)

    def dominates(self, other: Op) -> bool:
        """Whether `other` could use this op's results."""
        source, user = edits.slot_in(self, self), edits.slot_in(self, other)
        return not why_not_visible(self.ir_version.node, source, user, across_blocks=True)

    # Edits

    def replace(
        self, *values: Replacement, before: Iterable[Draft] = (), retype: bool = False
    ) -> Op:
        """Erase this op, and replace the uses of its results by `values`.

        An op or a draft counts as all its results. Drafts are placed here, after those in `before`.
        The handle is at the last draft placed, or vacant if there is none. The types must stay the
        same, unless `retype`.
        """
        return Op(*edits.replace(self, values, before, retype))

    def erase(self) -> Op:
        """Erase this op and all ops in it. Its results must be unused. The handle is vacant.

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

        The ops are moved if the block is one of this op's own, and are otherwise copied.
        """
        return Op(*edits.inline(self, block, arguments))

    def set_operands(self, *operands: Replacement) -> Op:
        """Change all its operands. Drafts among them are placed before it."""
        return Op(*edits.set_operands(self, operands))

    def set_operand(self, index: int, operand: Operand) -> Op:
        """Change one operand."""
        operands: list[Operand] = list(self.operands)
        if not -len(operands) <= index < len(operands):
            raise IRError(f"{self.ir_describe()} has no operand {index}")
        operands[index] = operand
        return self.set_operands(operands)

    def set_successors(self, *blocks: structure.Block) -> Op:
        """Change the blocks that it branches to."""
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
            raise IRError(f"the properties of {self.ir_describe()} are not a dictionary")
        return Op(*edits.set_head(self, self.head._replace(properties=properties or None)))

    def set_location(self, location: Location) -> Op:
        """Change its location."""
        return Op(*edits.set_location(self, location))

    def clone(self, substitution: Mapping[value.Value, Operand] | None = None) -> Draft:
        """A draft of a copy of this op, which uses `substitution[v]` wherever this uses `v`."""
        substitution = substitution or {}
        inner = {}
        if substitution and self.regions:
            used = (operand for op in self.walk() for operand in op.operands)
            inner = {v: substitution[v] for v in used if v in substitution}
        return Draft.__new__(Draft).ir_fill(
            self.head,
            tuple(substitution.get(operand, operand) for operand in self.operands),
            self.regions,
            self.successors,
            self.location,
            tuple(result.name for result in self.results),
            inner,
        )

    def labelled(self, name: str) -> Op | Failure:
        """The op that `name` labels in this version, or that defines the value that it labels."""
        found: Op | value.Value | Failure = find_label(self, name)
        if not isinstance(found, value.Value):
            return found
        return found.op or Failure(f"the label {name!r} is on an argument, which has no op")

    def labelled_value(self, name: str) -> value.Value | Failure:
        """The value that `name` labels, in this version, or the one result of the op it labels."""
        found: Op | value.Value | Failure = find_label(self, name)
        if not isinstance(found, Op):
            return found
        if len(results := found.results) != 1:
            return Failure(f"the label {name!r} is on an op with {len(results)} results")
        return results[0]

    def commutations(self) -> Iterator[Op]:
        """Views of this op, one for each order of the operands of the commutative ops you read.

        `for view in op.commutations(): match view: ...` matches up to commutativity, at any depth.
        """
        from .commuting import commutations  # late, since it imports this module

        return commutations(self)

    def __repr__(self) -> str:
        return f"<Op {self.ir_describe()}>"

    def __str__(self) -> str:
        return repr(self) if self.is_vacant else hooks.to_text(self)

    def _repr_html_(self) -> str:
        return as_html(self.ir_describe(), "" if self.is_vacant else str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the program and the place, without the history and the labels."""
        from .pickling import flatten, restore  # late, since it imports this module

        return restore, flatten(self)

    # The interface of `Handle`, and what `match` needs

    @property
    def ir_subject(self) -> Op:
        return self

    @property
    def _matched(self) -> Op | None:
        return self if type(self._node) is OpNode else None

    def ir_value_at(self, slot: int) -> value.Value:
        return value.Value(self.ir_version, slot)

    def _as_value(self) -> value.Value:
        return self.result

    def ir_replace(self, outcome: Any) -> Handle:
        if type(outcome) is Op:
            return self.ir_confine(outcome)
        if isinstance(outcome, Draft | value.Value):
            return self.replace(outcome)
        raise TypeError(f"a rule returns an Op, None or a Failure, not {outcome!r}")

    def ir_equivalent(self, other: Op) -> bool:
        return same_op(self, other)

    def ir_sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        from .sweep import sweep  # late, since it imports this module

        return sweep(self, admits, post_order, local)


def _updated(old: Mapping[str, Attribute], changes: Mapping[str, object]) -> DictionaryAttr:
    return DictionaryAttr({k: v for k, v in {**old, **changes}.items() if v is not None})


def build(draft: Draft) -> Op:
    """A new program whose outermost op is `draft`, usually a `builtin.module`."""
    return Op(*edits.start(draft, UNKNOWN_LOCATION))
