"""Making an op equal to an op of another program, by one edit that changes as little as it can."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core.subsequences import longest_increasing
from ..attributes import UNKNOWN_LOCATION, Location
from .editor import Editor
from .nodes import BlockNode, RegionNode, ValueNode
from .pairing import Pairing
from .registry import traits
from .traverse import members, owner_of


class Merge:
    """The edit that `pairing` implies. `restore` turns a tool's location into the real one."""

    def __init__(
        self, editor: Editor, pairing: Pairing, restore: Callable[[Location], Location]
    ) -> None:
        self.editor, self.pairing, self.restore = editor, pairing, restore
        self.slots = dict(pairing.kept)
        """Where each node of the other program is in this one."""
        self.tags: dict[int, Location] = {}
        """The tool's location for each op and block argument, for its next `Pairing`."""
        self._lists: dict[int, list[int]] = {}
        """The ops that each block is to have, and the blocks of each region."""

    def run(self) -> None:
        editor, pairing, new = self.editor, self.pairing, self.pairing.new
        for op in pairing.new_ops:
            self._define(op)
        for op in pairing.new_ops:  # only now, as an op may use what comes after it
            slot, node = self.slots[op], new(op)
            if (operands := self._mapped(node.operands)) != editor.get(slot).operands:
                editor.set_operands(slot, operands)
            if (successors := self._mapped(node.successors)) != editor.get(slot).successors:
                editor.set_successors(slot, successors)
            for region in node.regions:
                for owner in region, *members(new, region):
                    self._lists[self.slots[owner]] = [*self._mapped([*members(new, owner)])]
        self._erase(self._relink())

    def _mapped(self, slots: Sequence[int]) -> tuple[int, ...]:
        return tuple([self.slots[each] for each in slots])

    def _define(self, op: int) -> None:
        """Make or update an op, with its regions and blocks, but do not connect them."""
        editor, slots, node = self.editor, self.slots, self.pairing.new(op)
        location = self.restore(node.location)
        if op not in slots:
            slot = editor.add_op(node.head, location)
            slots.update((op + n, slot + n) for n in range(len(node.head.types) or 1))
            for order, region in enumerate(node.regions):
                slots[region] = editor.add(RegionNode(editor.step, parent=slot, order=order))
            editor.change(slot).regions = self._mapped(node.regions)
        old = editor.get(slot := slots[op])
        self.tags[slot] = node.location
        if location == UNKNOWN_LOCATION and traits(node.head.name).constant:
            location = old.location  # MLIR drops it when it moves a constant
        if node.head != old.head or location != old.location:
            changed = editor.modify(slot)
            changed.head, changed.location = node.head, location
        for region in node.regions:
            for block in members(self.pairing.new, region):
                self._define_block(block, slot)

    def _define_block(self, block: int, owner: int) -> None:
        editor, slots, new = self.editor, self.slots, self.pairing.new
        is_new = block not in slots
        if is_new:
            slots[block] = editor.add(BlockNode((), editor.step))
        for index, argument in enumerate(new(block).arguments):
            type_, tag = new(argument).type, new(argument).location
            location = self.restore(tag)
            if is_new:
                made = ValueNode(type_, slots[block], index, location, editor.step)
                slots[argument] = editor.add(made)
            old = editor.get(slots[argument])
            self.tags[slots[argument]] = tag
            if old.type is not type_ or old.location != location:
                editor.modify(owner)
                changed = editor.change(slots[argument])
                changed.type, changed.location = type_, location
        if is_new:
            editor.change(slots[block]).arguments = self._mapped(new(block).arguments)

    def _relink(self) -> list[int]:
        """Put each op and block in its place. Returns the outermost of those that have none."""
        editor, old, taken = self.editor, self.pairing.old, self.pairing.taken
        staying = {
            slot for owner, wanted in self._lists.items() for slot in self._in_order(owner, wanted)
        }
        gone = []
        for op in self.pairing.old_ops:
            for region in old(op).regions:
                for owner in region, *members(old, region):
                    for slot in members(old, owner):
                        if slot not in staying and (slot in taken or owner in taken):
                            editor.unlink(slot)
                            self._note_move(slot, owner)
                            gone += [slot] * (slot not in taken)
        for owner, wanted in self._lists.items():
            for previous, slot in zip([0, *wanted], wanted):
                if slot not in staying:
                    editor.link(slot, owner, previous)
                    self._note_move(slot, owner)
        return gone

    def _note_move(self, slot: int, owner: int) -> None:
        if type(self.editor.get(slot)) is BlockNode:
            self.editor.modify(self.editor.get(owner).parent)
        elif slot in self.pairing.taken:
            self.editor.modify(slot)

    def _in_order(self, owner: int, wanted: Sequence[int]) -> list[int]:
        """Those that need not move: a longest subsequence that is in order already."""
        old, taken = self.pairing.old, self.pairing.taken
        there = [(x, old(x).order) for x in wanted if x in taken and old(x).parent == owner]
        return [slot for slot, _ in longest_increasing(there)]

    def _erase(self, outermost: Sequence[int]) -> None:
        """Erase what is left, and record what handles to it should follow."""
        editor, pairing, old = self.editor, self.pairing, self.pairing.old
        heirs = {op: pairing.candidates(op) for op in pairing.old_ops if op not in pairing.taken}
        namesakes = {
            op: found
            for op, found in heirs.items()
            if found and pairing.new(found[0]).head.name == old(op).head.name
        }
        users = {pairing.kept[op]: op for op in pairing.new_ops if op in pairing.kept}
        users |= {op: found[0] for op, found in namesakes.items() if len(found) == 1}
        evidence = pairing.substitutes(users)
        values = {v: self.slots[w] for v, w in evidence.items() if w}
        successors, ambiguous = {}, {}
        for op, found in heirs.items():
            results = range(op, op + len(old(op).head.types))
            owners = {owner_of(editor.get, values.get(result, 0)) for result in results}
            is_replaced = bool(results) and all(result in values for result in results)
            if len(found) > 1 and (op in namesakes or not is_replaced):
                ambiguous[op] = len(found)
            elif len(found) == 1 and (op in namesakes or not is_replaced):
                successors[op] = heir = self.slots[found[0]]
                if editor.get(heir).head.types == old(op).head.types:
                    values |= {v: heir + n for n, v in enumerate(results) if v not in evidence}
            elif len(owners) == 1 and (owner := owners.pop()) >= editor.base.size:
                successors[op] = owner
            if is_replaced or op in successors:
                editor.events["replace", op] = None
        editor.erase_unlinked(outermost)
        for op, count in ambiguous.items():
            editor.get(op).heirs = count
        for op, successor in successors.items():
            editor.get(op).replacement = successor
        for value, substitute in values.items():
            editor.get(value).value = substitute
        for value, substitute in (successors | values).items():
            if substitute >= editor.base.size:
                node = editor.change(substitute)
                node.name = node.name or old(value).name
