"""Turning drafts into nodes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..errors import IRError
from ..trampoline import Task, finish
from .drafts import Argument, BlockDraft, Draft, DraftResult, Operand
from .editor import Editor
from .nodes import BlockNode, RegionNode, Tombstone, ValueNode
from .registry import traits
from .traverse import Get, members

if TYPE_CHECKING:
    from ..attributes import Location
    from .structure import Block, Region

_UNPLACED = (Draft, DraftResult, Argument)


def own(handle: Any, get: Get, size: int) -> int:
    """The slot of a handle from any version, if what it names is in the one that `get` reads."""
    slot: int = handle._slot
    if slot >= size or (node := get(slot)).born is not handle._version.content(slot).born:
        raise IRError(f"{handle._describe()} is from an unrelated version of the program")
    if type(node) is Tombstone:
        raise IRError(f"{handle._describe()} is gone: {node.step.author} removed it")
    return slot


class Spot:
    """Where the next op goes: in `block`, after `previous` (0: first)."""

    __slots__ = ("block", "previous")

    def __init__(self, block: int, previous: int) -> None:
        self.block = block
        self.previous = previous


class Placer:
    """Places drafts for one edit, each once, and checks what they use."""

    __slots__ = ("donor", "editor", "ended", "location", "made", "uses")

    def __init__(self, editor: Editor, location: Location, donor: int = 0) -> None:
        """The regions of the op `donor` may be taken, since it is about to be erased."""
        self.editor = editor
        self.location = location
        self.donor = donor
        self.made: dict[Draft | Argument, int] = {}
        self.ended: set[Draft | Argument] = set()
        """What was made in a block or region that has since been closed."""
        self.uses: list[tuple[int, int]] = []

    def ops(self, drafts: Iterable[Draft], spot: Spot) -> None:
        finish(self._listed(drafts, spot))

    def value(self, operand: Operand, spot: Spot) -> int:
        """The slot of an operand, placing it at `spot` if it is a draft."""
        if isinstance(operand, _UNPLACED):
            return finish(self._drafted(operand, spot))
        return self.existing(operand)

    def existing(self, operand: Any) -> int:
        """The slot of a value that a handle names, in the version being edited."""
        if not hasattr(operand, "_as_value"):
            raise TypeError(f"expected a value, an op or a draft, not {operand!r}")
        return own(operand._as_value(), self.editor.get, self.editor.size)

    def own(self, handle: Any) -> int:
        return own(handle, self.editor.get, self.editor.size)

    def blocks(self, drafts: tuple[BlockDraft, ...], region: int, previous: int) -> list[int]:
        return finish(self._blocks(drafts, region, previous))

    def check(self) -> None:
        """Raise unless each new use can see its value. Call it once everything is in place."""
        for value, user in self.uses:
            self.editor.check_use(value, user)

    def _listed(self, drafts: Iterable[Draft], spot: Spot) -> Task[None]:
        for draft in drafts:
            if not isinstance(draft, Draft):
                raise TypeError(f"expected a draft, not {draft!r}")
            if draft not in self.made:
                yield self._op(draft, spot)

    def _drafted(self, operand: Draft | DraftResult | Argument, spot: Spot) -> Task[int]:
        if isinstance(operand, Argument):
            if operand not in self.made:
                raise IRError("an `Argument` is used outside the block draft that lists it")
            return self.made[operand]
        if isinstance(operand, Draft):
            _ = operand.type  # raises unless there is exactly one result
            draft, index = operand, 0
        else:
            draft, index = operand.draft, operand.index
        if draft not in self.made:
            if draft in self.ended and traits(draft.name).effects != frozenset():
                raise IRError(
                    f"a draft of '{draft.name}' is used both inside a region and outside it, and "
                    "to make it twice could change what the program does: list it before the region"
                )
            yield self._op(draft, spot)
        return self.made[draft] + index

    def _values(self, operands: Iterable[Operand], spot: Spot) -> Task[tuple[int, ...]]:
        slots = []
        for operand in operands:
            if isinstance(operand, _UNPLACED):
                slots.append((yield self._drafted(operand, spot)))
            else:
                slots.append(self.existing(operand))
        return tuple(slots)

    def _op(self, draft: Draft, spot: Spot) -> Task[None]:
        editor = self.editor
        operands = (yield self._values(draft.operands, spot)) if draft.operands else ()
        substitution = {}
        if draft.substitution:
            substitutes = yield self._values(draft.substitution.values(), spot)
            substitution = dict(zip((v._identity for v in draft.substitution), substitutes))
        slot = editor.add_op(draft.head, draft.location or self.location, draft.names)
        if spot.block:
            editor.link(slot, spot.block, spot.previous)
        spot.previous = self.made[draft] = slot
        if operands:
            editor.set_operands(slot, operands)
            self.uses += [(value, slot) for value in operands]
        if draft.successors:
            targets = (self.successor(target, spot.block) for target in draft.successors)
            editor.set_successors(slot, tuple(targets))
        node = editor.change(slot)
        for order, region in enumerate(draft.regions):
            node.regions += (editor.add(RegionNode(editor.step, parent=slot, order=order)),)
            if isinstance(region, tuple):
                yield self._blocks(region, node.regions[-1], 0)
            elif substitution or not self._take(region, node.regions[-1]):
                self._copy(region, node.regions[-1], substitution)

    def successor(self, target: Block | int, block: int) -> int:
        """The slot of a block that an op in `block` is to branch to."""
        get = self.editor.get
        region = get(block).parent
        if isinstance(target, int):
            blocks = list(members(get, region))
            if not 0 <= target < len(blocks):
                raise IRError(f"cannot branch to block {target} of a region with {len(blocks)}")
            slot = blocks[target]
        else:
            slot = self.own(target)
        if get(slot).parent != region:
            raise IRError("cannot branch to a block of another region")
        if slot == get(region).first:
            raise IRError("cannot branch to the entry block of a region")
        return slot

    def _blocks(
        self, drafts: tuple[BlockDraft, ...], region: int, previous: int
    ) -> Task[list[int]]:
        editor, blocks, outside = self.editor, [], len(self.made)
        for draft in drafts:
            block = editor.add(node := BlockNode((), editor.step))
            editor.link(block, region, previous)
            blocks.append(previous := block)
            for index, argument in enumerate(draft.arguments):
                location = argument.location or self.location
                made = ValueNode(argument.type, block, index, location, editor.step, argument.name)
                self.made[argument] = editor.add(made)
            node.arguments = tuple(self.made[argument] for argument in draft.arguments)
        for draft, block in zip(drafts, blocks):
            before = len(self.made)
            yield self._listed(draft.ops, Spot(block, 0))
            if len(drafts) > 1:  # only what a block lists is meant for the blocks after it
                listed = set(draft.ops)
                closed = self._close(before)
                self.made.update((key, slot) for key, slot in closed if key in listed)
        self._close(outside)
        return blocks

    def _close(self, size: int) -> list[tuple[Draft | Argument, int]]:
        closed = [self.made.popitem() for _ in range(len(self.made) - size)]
        self.ended.update(key for key, _ in closed)
        return closed[::-1]

    def _take(self, source: Region, region: int) -> bool:
        """Move the donor's blocks, so that they cost nothing and handles into them stay good."""
        editor = self.editor
        if source._version.step is not editor.base.step or not self.donor:
            return False
        old = editor.get(source._slot)
        if old.parent != self.donor or not old.first:
            return False
        old, new = editor.change(source._slot), editor.change(region)
        new.first, new.last, old.first, old.last = old.first, old.last, 0, 0
        for block in members(editor.get, region):
            editor.change(block).parent = region
        return True

    def _copy(self, source: Region, region: int, substitution: dict[Any, int]) -> None:
        """Copy a region of any version. Operands come last, as they may refer forwards."""
        editor, get = self.editor, source._version.node
        copies: dict[int, int] = {}
        ops, pending = [], [(source._slot, region)]
        while pending:
            old_region, region = pending.pop()
            for old_block in members(get, old_region):
                block = copies[old_block] = editor.add(BlockNode((), editor.step))
                editor.link(block, region, editor.get(region).last)
                for argument in get(old_block).arguments:
                    node = get(argument)
                    made = ValueNode(node.type, block, node.index, node.location, editor.step)
                    made.name, copies[argument] = node.name, editor.add(made)
                node = editor.change(block)
                node.name = get(old_block).name
                node.arguments = tuple(copies[slot] for slot in get(old_block).arguments)
                for old in members(get, old_block):
                    node, results = get(old), range(old, old + len(get(old).head.types))
                    op = editor.add_op(node.head, node.location, [get(r).name for r in results])
                    editor.link(op, block, editor.get(block).last)
                    copies.update((result, op + result - old) for result in results)
                    ops.append((node, op))
                    for order, inner in enumerate(node.regions):
                        shell = editor.add(RegionNode(editor.step, parent=op, order=order))
                        editor.change(op).regions += (shell,)
                        pending.append((inner, shell))
        for node, op in ops:
            operands = (
                copies.get(value) or self._outside(source, value, op, substitution)
                for value in node.operands
            )
            editor.set_operands(op, tuple(operands))
            editor.set_successors(op, tuple(copies[block] for block in node.successors))

    def _outside(self, source: Region, value: int, user: int, substitution: dict[Any, int]) -> int:
        from .value import Value  # which imports this module

        handle = Value(source._version, value)
        slot = substitution.get(handle._identity) or self.own(handle)
        self.uses.append((slot, user))
        return slot
