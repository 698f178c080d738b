"""SSA values."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..attributes import Location, Type, as_type
from ..store.dominance import why_not_usable
from ..store.naming import describe_value
from ..store.nodes import OpNode
from ..store.traverse import owner_of
from . import edits, op as handles, structure
from .part import Part
from .patterns import Matchable

if TYPE_CHECKING:
    from .drafts import Operand


class Value(Part, Matchable):
    """An op's result or a block's argument."""

    __slots__ = ()
    __match_args__ = ("op",)

    @property
    def type(self) -> Type:
        """Its type."""
        found: Type = self.ir_version.content(self.ir_slot).type
        return found

    @property
    def name(self) -> str | None:
        """What it was called in the text, without the `%`."""
        found: str | None = self.ir_version.content(self.ir_slot).name
        return found

    @property
    def op(self) -> handles.Op | None:
        """The op that defines it, or None for a block's argument."""
        version, slot = self.ir_version, self.ir_slot
        if type(node := version.content(slot)) is OpNode:
            return handles.Op(version, slot, node)
        return handles.Op(version, slot) if (slot := owner_of(version.content, slot)) else None

    @property
    def index(self) -> int:
        """Which of its op's results, or of its block's arguments, it is."""
        node = self.ir_version.content(self.ir_slot)
        return 0 if type(node) is OpNode else node.index

    @property
    def block(self) -> structure.Block | None:
        """The block where it is defined."""
        if producer := self.op:
            return producer.block
        return structure.Block(self.ir_version, self.ir_version.content(self.ir_slot).owner)

    @property
    def location(self) -> Location:
        """The location of its op, or its own if it is an argument."""
        producer = self.op
        return producer.location if producer else self.ir_version.content(self.ir_slot).location

    @property
    def users(self) -> tuple[handles.Op, ...]:
        """The ops that use it, each once, oldest first."""
        version = self.ir_version
        return tuple(
            [handles.Op(version, slot) for slot in sorted(version.uses(self.ir_slot).users)]
        )

    @property
    def uses(self) -> tuple[tuple[handles.Op, int], ...]:
        """Each user, with the index of each of its operands that is this value."""
        return tuple(
            (user, index)
            for user in self.users
            for index, slot in enumerate(user.ir_node.operands)
            if slot == self.ir_slot
        )

    @property
    def is_used(self) -> bool:
        """Whether any op uses it."""
        return bool(self.ir_version.uses(self.ir_slot).users)

    @property
    def has_one_use(self) -> bool:
        """Whether exactly one operand of one op is this value."""
        return len(self.ir_version.uses(self.ir_slot).users) == 1 and len(self.uses) == 1

    def dominates(self, user: handles.Op) -> bool:
        """Whether `user` could use this value."""
        slot, at = edits.slot_in(user, self), edits.slot_in(user, user)
        return not why_not_usable(user.ir_version.node, slot, at, across_blocks=True)

    def replace_uses(
        self,
        new: Operand,
        *,
        where: Callable[[handles.Op], bool] | None = None,
        retype: bool = False,
    ) -> handles.Op:
        """Make its users, or those for which `where` holds, use `new` instead.

        A draft is placed just after this value's definition, and may itself use this value. The
        handle is at the op that defines this value, or that holds its block.
        """
        return handles.Op(*edits.replace_uses(self, new, where, retype))

    def set_type(self, type: Type | str) -> handles.Op:
        """Change its type. Keeping its definition and its users valid is up to you."""
        return handles.Op(*edits.set_type(self, as_type(type)))

    def __repr__(self) -> str:
        return f"<Value %{self.name or '_'}: {self.type}>"

    @property
    def _matched(self) -> handles.Op | None:
        return self.op

    def ir_value_at(self, slot: int) -> Value:
        return Value(self.ir_version, slot)

    def _as_value(self) -> Value:
        return self

    def ir_describe(self) -> str:
        return describe_value(self.ir_version.content, self.ir_slot)
