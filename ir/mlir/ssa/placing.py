"""Turning drafts into nodes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...core.errors import IRError
from ...core.scalars import from_numpy
from ...core.trampoline import Task, finish
from ..store.dominance import is_graph
from ..store.editor import Editor
from ..store.naming import describe_op
from ..store.nodes import BlockNode, RegionNode, Tombstone, ValueNode
from ..store.registry import traits
from ..store.traverse import Get, child_ops, members, parent_op
from .drafts import Argument, BlockDraft, Draft, DraftResult, Operand

if TYPE_CHECKING:
    from ..attributes import Location
    from .structure import Block, Region

_UNPLACED = (Draft, DraftResult, Argument)


def own(handle: Any, get: Get, size: int, or_vacant: bool = False) -> int:
    """The slot of a handle from any version. Raise unless `get` finds the same node there."""
    slot: int = handle.ir_slot
    if slot >= size or (node := get(slot)).born is not handle.ir_version.content(slot).born:
        raise IRError(f"{handle.ir_describe()} is from an unrelated version of the program")
    if type(node) is Tombstone and not or_vacant:
        raise IRError(f"{handle.ir_describe()} is gone: {node.step.author} removed it")
    return slot


def _check_repeatable(draft: Draft) -> None:
    if traits(draft.name).effects != frozenset():
        raise IRError(
            f"a draft of '{draft.name}' is used both inside a region and outside it, and "
            "to make it twice could change what the program does: list it before the region"
        )


class InsertPoint:
    """Where the next op goes: in `block`, after `previous` (0: first)."""

    __slots__ = ("block", "previous")

    def __init__(self, block: int, previous: int) -> None:
        self.block = block
        self.previous = previous


class Placer:
    """Places drafts for one edit, each once, and checks what they use."""

    __slots__ = ("donor", "editor", "ended", "location", "made", "numbered", "uses")

    def __init__(self, editor: Editor, location: Location, donor: int = 0) -> None:
        """The regions of the op `donor` may be moved, since it is about to be erased."""
        self.editor = editor
        self.location = location
        self.donor = donor
        self.made: dict[Draft | Argument, int] = {}
        self.ended: dict[Draft | Argument, bool] = {}
        """What was made in a block that has since been closed, and whether that block listed it."""
        self.numbered: dict[int, list[int]] = {}
        """The blocks of each region in which a successor was given by its index."""
        self.uses: list[tuple[int, int]] = []

    def ops(self, drafts: Iterable[Draft], point: InsertPoint) -> None:
        finish(self._place_listed(drafts, point))

    def op(self, draft: Draft, point: InsertPoint) -> int:
        """`ops` for one draft. Most hold nothing else to be placed, and so need no tasks."""
        is_first = point.block and not self.made and not self.ended
        is_flat = not draft.regions and not draft.substitution
        if is_first and is_flat and not any(isinstance(x, _UNPLACED) for x in draft.operands):
            return self._make(draft, tuple(map(self.existing, draft.operands)), point)
        self.ops((draft,), point)
        return self.made[draft]

    def value(self, operand: Operand, point: InsertPoint) -> int:
        """The slot of an operand, placing it at `point` if it is a draft."""
        if isinstance(operand, _UNPLACED):
            return finish(self._place_operand(operand, point))
        return self.existing(operand)

    def existing(self, operand: Any) -> int:
        """The slot of a value that a handle names, in the version being edited."""
        if not hasattr(operand, "_as_value"):
            raise TypeError(f"expected a value, an op or a draft, not {operand!r}")
        return own(operand._as_value(), self.editor.get, self.editor.size)

    def blocks(self, drafts: tuple[BlockDraft, ...], region: int, previous: int) -> list[int]:
        return finish(self._blocks(drafts, region, previous))

    def recheck(self, op: int) -> None:
        """Add to `uses` those of an op, and of the nested ops that may use values from outside."""
        get, stack = self.editor.get, [op]
        while stack:
            node = get(op := stack.pop())
            self.uses += [(value, op) for value in node.operands]
            if node.regions and not traits(node.head.name).isolated:
                stack += child_ops(get, op)

    def check(self) -> None:
        """Raise unless each new use is dominated by its value. Call it after placing."""
        for value, user in self.uses:
            self.editor.check_use(value, user)

    def _place_listed(self, drafts: Iterable[Draft], point: InsertPoint) -> Task[None]:
        for draft in drafts:
            if not isinstance(draft, Draft):
                raise TypeError(f"expected a draft, not {draft!r}")
            slot = self.made.get(draft)
            # An op without results, such as a terminator, is made anew in each block that lists it.
            if not slot or not (draft.head.types or self.editor.get(slot).parent == point.block):
                if self.ended.get(draft) is False:
                    _check_repeatable(draft)
                yield self._op(draft, point)

    def _place_operand(
        self, operand: Draft | DraftResult | Argument, point: InsertPoint
    ) -> Task[int]:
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
            if draft in self.ended:
                _check_repeatable(draft)
            yield self._op(draft, point)
        return self.made[draft] + index

    def _values(self, operands: Iterable[Operand], point: InsertPoint) -> Task[tuple[int, ...]]:
        slots = []
        for operand in operands:
            if isinstance(operand, _UNPLACED):
                slots.append((yield self._place_operand(operand, point)))
            else:
                slots.append(self.existing(operand))
        return tuple(slots)

    def _op(self, draft: Draft, point: InsertPoint) -> Task[None]:
        editor = self.editor
        if not point.block and (draft.operands or draft.successors):
            raise IRError(f"the outermost op, here '{draft.name}', can use no values or blocks")
        operands = (yield self._values(draft.operands, point)) if draft.operands else ()
        substitution = {}
        if draft.substitution:
            substitutes = yield self._values(draft.substitution.values(), point)
            substitution = dict(zip((v._identity for v in draft.substitution), substitutes))
        slot = self._make(draft, operands, point)
        node = editor.change(slot)
        for order, region in enumerate(draft.regions):
            node.regions += (editor.add(RegionNode(editor.step, parent=slot, order=order)),)
            if isinstance(region, tuple):
                yield self._blocks(region, node.regions[-1], 0)
            elif substitution or not self._take(region, node.regions[-1]):
                self._copy(region, node.regions[-1], substitution)

    def _make(self, draft: Draft, operands: tuple[int, ...], point: InsertPoint) -> int:
        """Place the op itself, without its regions."""
        editor = self.editor
        slot = editor.add_op(draft.head, draft.location or self.location, draft.names)
        if point.block:
            editor.link(slot, point.block, point.previous)
        point.previous = self.made[draft] = slot
        if operands:
            editor.set_operands(slot, operands)
            self.uses += [(value, slot) for value in operands]
        if draft.successors:
            targets = (self.successor(slot, target) for target in draft.successors)
            editor.set_successors(slot, tuple(targets))
        return slot

    def successor(self, op: int, target: Block | int) -> int:
        """The slot of a block that `op` is to branch to."""
        get = self.editor.get
        region = get(op).parent and get(get(op).parent).parent
        if isinstance(target := from_numpy(target), int):
            if region not in self.numbered:
                self.numbered[region] = list(members(get, region))
            blocks = self.numbered[region]
            slot = blocks[target] if 0 <= target < len(blocks) else 0
        else:
            slot = own(target, get, self.editor.size)
        if not slot:
            wrong = f"block {target} of a region with {len(blocks)}"
        elif get(slot).parent != region:
            wrong = "a block of another region"
        elif slot == get(region).first:
            wrong = "the entry block of a region"
        else:
            return slot
        raise IRError(f"{describe_op(get(op))} cannot branch to {wrong}")

    def _blocks(
        self, drafts: tuple[BlockDraft, ...], region: int, previous: int
    ) -> Task[list[int]]:
        editor, blocks, outside = self.editor, [], len(self.made)
        for draft in drafts:
            if not isinstance(draft, BlockDraft):
                raise TypeError(f"expected a BlockDraft, not {draft!r}")
            block = editor.add(node := BlockNode((), editor.step))
            editor.link(block, region, previous)
            blocks.append(previous := block)
            for index, argument in enumerate(draft.arguments):
                if argument in self.made:
                    raise IRError("an `Argument` is listed twice: each block needs its own")
                location = argument.location or self.location
                made = ValueNode(argument.type, block, index, location, editor.step, argument.name)
                self.made[argument] = editor.add(made)
            node.arguments = tuple(self.made[argument] for argument in draft.arguments)
        for draft, block in zip(drafts, blocks):
            before, listed = len(self.made), set(draft.ops)
            yield self._place_listed(draft.ops, InsertPoint(block, 0))
            # Later blocks may use only the drafts that this block lists.
            for key, slot in self._close(before):
                self.ended[key] = key in listed
                if key in listed:
                    self.made[key] = slot
        self._close(outside)
        return blocks

    def _close(self, size: int) -> list[tuple[Draft | Argument, int]]:
        return [self.made.popitem() for _ in range(len(self.made) - size)]

    def _take(self, source: Region, region: int) -> bool:
        """Move the donor's blocks, which copies nothing and keeps handles into them valid."""
        editor = self.editor
        if source.ir_version.step is not editor.base.step or not self.donor:
            return False
        old = editor.get(source.ir_slot)
        if old.parent != self.donor or not old.first:
            return False
        was_graph = is_graph(editor.get, source.ir_slot)
        old, new = editor.change(source.ir_slot), editor.change(region)
        new.first, new.last, old.first, old.last = old.first, old.last, 0, 0
        for block in members(editor.get, region):
            editor.change(block).parent = region
        if (was_graph and not is_graph(editor.get, region)) or self._is_newly_isolated(new.parent):
            for block in members(editor.get, region):
                for op in members(editor.get, block):
                    self.recheck(op)
        return True

    def _is_newly_isolated(self, op: int) -> bool:
        """Whether a new op, or a new op around it, is isolated, though the donor was not."""
        get = self.editor.get
        while op >= self.editor.base.size and not traits(get(op).head.name).isolated:
            op = parent_op(get, op)
        return op >= self.editor.base.size and not traits(get(self.donor).head.name).isolated

    def _copy(self, source: Region, region: int, substitution: dict[Any, int]) -> None:
        """Copy a region of any version. Operands come last, as they may refer forwards."""
        editor, get = self.editor, source.ir_version.node
        copies: dict[int, int] = {}
        ops, pending = [], [(source.ir_slot, region)]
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
            operands = tuple(
                copies.get(value) or self._outside(source, value, substitution)
                for value in node.operands
            )
            editor.set_operands(op, operands)
            self.uses += [(value, op) for value in operands]
            editor.set_successors(op, tuple(copies[block] for block in node.successors))

    def _outside(self, source: Region, value: int, substitution: dict[Any, int]) -> int:
        from .value import Value  # late, since it imports this module

        handle = Value(source.ir_version, value)
        return substitution.get(handle._identity) or own(handle, self.editor.get, self.editor.size)
