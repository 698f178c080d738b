"""Blocks and regions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...core.errors import IRError
from ..attributes import Type, as_type
from ..store.dominance import block_dominates
from ..store.traverse import members, successors
from . import block_edits, edits, op, value
from .drafts import BlockDraft, Draft, Operand
from .part import Part


class Block(Part):
    """A list of ops, with arguments. An edit returns the op around it, unless it says otherwise."""

    __slots__ = ()

    @property
    def arguments(self) -> tuple[value.Value, ...]:
        """Its arguments, in order."""
        version = self.ir_version
        return tuple([value.Value(version, s) for s in version.content(self.ir_slot).arguments])

    @property
    def ops(self) -> tuple[op.Op, ...]:
        """Its ops, in order."""
        version = self.ir_version
        return tuple([op.Op(version, slot) for slot in members(version.links, self.ir_slot)])

    @property
    def first(self) -> op.Op | None:
        """Its first op, if it has any."""
        slot = self.ir_version.links(self.ir_slot).first
        return op.Op(self.ir_version, slot) if slot else None

    @property
    def terminator(self) -> op.Op | None:
        """Its last op, if it has any."""
        slot = self.ir_version.links(self.ir_slot).last
        return op.Op(self.ir_version, slot) if slot else None

    @property
    def region(self) -> Region:
        """The region that it is in."""
        return Region(self.ir_version, self.ir_version.links(self.ir_slot).parent)

    @property
    def parent(self) -> op.Op:
        """The op whose region it is in."""
        return self.region.parent

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks that its terminator may branch to."""
        version = self.ir_version
        return tuple(Block(version, slot) for slot in successors(version.node, self.ir_slot))

    @property
    def predecessors(self) -> tuple[Block, ...]:
        """The blocks that branch to it, each once."""
        version = self.ir_version
        branches = sorted(version.uses(self.ir_slot).users)
        return tuple(dict.fromkeys(Block(version, version.links(b).parent) for b in branches))

    def dominates(self, other: Block) -> bool:
        """Whether every path to `other`, a block of the same region, passes through this one."""
        get, slot = self.ir_version.node, edits.slot_in(self, other)
        if get(slot).parent != get(self.ir_slot).parent:
            raise IRError("the two blocks are in different regions")
        return block_dominates(get, self.ir_slot, slot)

    def clone(
        self,
        arguments: Sequence[Operand] = (),
        substitution: Mapping[value.Value, Operand] | None = None,
    ) -> tuple[list[Draft], list[Operand]]:
        """Drafts of its ops with these arguments, except the terminator; and that op's operands."""
        if len(arguments) != len(self.arguments):
            count = len(self.arguments)
            raise IRError(f"{self.ir_describe()} takes {count} arguments, not {len(arguments)}")
        known = {**(substitution or {}), **dict(zip(self.arguments, arguments))}
        ops, drafts = self.ops, []
        for original in ops[:-1]:
            drafts.append(draft := original.clone(known))
            known.update(zip(original.results, draft.results))
        return drafts, [
            known.get(operand, operand) for last in ops[-1:] for operand in last.operands
        ]

    def insert(self, *drafts: Draft, at_end: bool = False) -> op.Op:
        """Place drafts at its start, or at its very end. The handle is at the last of them."""
        return op.Op(*block_edits.insert(self, drafts, at_end))

    def add_argument(self, type: Type | str, name: str | None = None) -> op.Op:
        """Add an argument after the others."""
        return op.Op(*block_edits.add_argument(self, as_type(type), name))

    def erase_argument(self, index: int) -> op.Op:
        """Erase an argument, which must be unused."""
        return op.Op(*block_edits.erase_argument(self, index))

    def split(self, first: op.Op) -> op.Op:
        """Move `first` and the ops after it to a new, next block. The handle is at `first`."""
        return op.Op(*block_edits.split(self, first))

    def erase(self) -> op.Op:
        """Erase this block. Nothing outside may branch to it or use its values."""
        return op.Op(*block_edits.erase(self))

    def __repr__(self) -> str:
        return f"<Block of {self.parent.ir_describe()}>"

    def ir_describe(self) -> str:
        return f"a block of {self.parent.ir_describe()}"


class Region(Part):
    """A list of blocks, of which the first is the entry."""

    __slots__ = ()

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Its blocks, in order."""
        version = self.ir_version
        return tuple([Block(version, slot) for slot in members(version.links, self.ir_slot)])

    @property
    def entry(self) -> Block | None:
        """Its first block, if it has any."""
        slot = self.ir_version.links(self.ir_slot).first
        return Block(self.ir_version, slot) if slot else None

    @property
    def parent(self) -> op.Op:
        """The op that it belongs to."""
        return op.Op(self.ir_version, self.ir_version.links(self.ir_slot).parent)

    def append(self, *blocks: BlockDraft) -> op.Op:
        """Add blocks at its end. The handle is at the op around it."""
        return op.Op(*block_edits.append(self, blocks))

    def __repr__(self) -> str:
        return f"<Region of {self.parent.ir_describe()}>"

    def ir_describe(self) -> str:
        return f"a region of {self.parent.ir_describe()}"
