"""Several changes to control flow as one edit. The program need only be valid at the end.

A `CfgEdit` begins at an op, its *anchor*, and takes only handles of that op's version. Dominance is
not checked: the rule that uses it is responsible for that.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ..store.editor import Editor
from ..store.nodes import OpNode, ValueNode
from ..store.traverse import members
from .drafts import Draft, Operand
from .op import Op
from .placing import InsertPoint, Placer
from .structure import Block
from .value import Value


class CfgEdit:
    def __init__(self, op: Op) -> None:
        self._op = op
        self._editor = Editor(op.ir_version, op.ir_slot)
        self._placer = Placer(self._editor, op.location, donor=op.ir_slot)
        self._replaced: dict[int, int] = {}
        """The replacement of each value whose uses were all replaced."""

    def finish(self) -> Op:
        """Commit the edit. The handle is at the anchor, or at what replaced it."""
        return self._op.ir_revisit(Op(self._editor.commit(), self._op.ir_slot))

    def _slot(self, value: Operand, before: Op) -> int:
        """The slot of what now stands for a value. A draft is placed just before an op."""
        if isinstance(value, Value):
            return self._current(value.ir_slot)
        editor, size = self._editor, self._editor.size
        node = editor.get(before.ir_slot)
        slot = self._placer.value(value, InsertPoint(node.parent, node.previous))
        for made in range(size, editor.size):
            if type(editor.get(made)) is OpNode:
                editor.set_operands(made, tuple(map(self._current, editor.get(made).operands)))
        return slot

    def _current(self, slot: int) -> int:
        while slot in self._replaced:
            slot = self._replaced[slot]
        return slot

    def substitute(self, old: Value, new: Operand, only: Iterable[Op] | None = None) -> None:
        """All users of `old`, or `only` these, use `new`. A draft goes before the anchor."""
        editor = self._editor
        if not isinstance(new, Value) and not editor.get(old.ir_slot).users:
            return  # the new op would be unused
        slot = self._slot(new, self._op)
        editor.redirect(old.ir_slot, slot, None if only is None else [op.ir_slot for op in only])
        if only is None and slot != old.ir_slot:
            self._replaced[old.ir_slot] = slot
        if slot >= editor.base.size and only is None:
            node = editor.change(slot)
            node.name = node.name or old.name

    def set_operands(self, op: Op, operands: Iterable[Operand]) -> None:
        self._editor.set_operands(op.ir_slot, tuple([self._slot(each, op) for each in operands]))

    def drop_operands(self, op: Op, indices: Collection[int]) -> None:
        if indices:
            operands = enumerate(self._editor.get(op.ir_slot).operands)
            self._editor.set_operands(op.ir_slot, tuple(v for n, v in operands if n not in indices))

    def drop_arguments(self, block: Block, indices: Collection[int]) -> None:
        if indices:
            self._editor.erase_arguments(block.ir_slot, indices)

    def move_arguments(self, source: Block, target: Block) -> None:
        """Move the arguments of `source` to the end of those of `target`."""
        editor = self._editor
        old, new = editor.change(source.ir_slot), editor.change(target.ir_slot)
        for index, slot in enumerate(old.arguments, len(new.arguments)):
            node = editor.change(slot)
            node.owner, node.index = target.ir_slot, index
        old.arguments, new.arguments = (), new.arguments + old.arguments

    def reshape(self, op: Op, draft: Draft) -> None:
        """Give an op the properties, operands and successors of a draft of the same kind."""
        self._editor.modify(op.ir_slot).head = op.head._replace(properties=draft.head.properties)
        self.set_operands(op, draft.operands)
        targets = (self._placer.successor(op.ir_slot, target) for target in draft.successors)
        self._editor.set_successors(op.ir_slot, tuple(targets))

    def keep_results(self, kept: Sequence[Value]) -> None:
        """Rebuild the anchor, with its current operands and only the results in `kept`."""
        editor, old = self._editor, self._op.ir_slot
        node = editor.get(old)
        head = node.head._replace(types=tuple(value.type for value in kept))
        names = tuple(value.name for value in kept)
        draft = Draft.__new__(Draft).ir_fill(head, regions=self._op.regions, names=names)
        self._placer.ops([draft], InsertPoint(node.parent, node.previous))
        new = self._placer.made[draft]
        editor.set_operands(new, editor.get(old).operands)
        for slot, value in enumerate(kept, new):
            editor.redirect(value.ir_slot, slot)
        editor.events["replace", old] = None
        editor.erase(old, new)

    def splice(self, block: Block, arguments: Iterable[Operand], before: Op) -> None:
        """Move all but the last op of a block before an op, and substitute its arguments."""
        editor = self._editor
        for argument, value in zip(block.arguments, arguments):
            self.substitute(argument, value)
        for op in list(members(editor.get, block.ir_slot))[:-1]:
            anchor = editor.get(before.ir_slot)
            editor.move(op, anchor.parent, anchor.previous)

    def absorb(self, block: Block, arguments: Iterable[Value]) -> None:
        """Replace the anchor, the only branch to `block`, by all of that block's ops."""
        editor, home = self._editor, self._editor.get(self._op.ir_slot).parent
        for argument, value in zip(block.arguments, arguments):
            self.substitute(argument, value)
        for op in members(editor.get, block.ir_slot):
            editor.move(op, home, editor.get(home).last)
        editor.erase(self._op.ir_slot)
        editor.erase_blocks([block.ir_slot])

    def swap_regions(self) -> None:
        """Exchange the two regions of the anchor."""
        node = self._editor.modify(self._op.ir_slot)
        node.regions = node.regions[::-1]
        for order, region in enumerate(node.regions):
            self._editor.change(region).order = order

    def unwrap(self, exits: Iterable[Op], branch: str) -> None:
        """Replace the anchor by the blocks of its region, whose `exits` become branches.

        The ops before it join the region's entry, and those after it stay in their block. So doing
        this to several ops of a block, in order, moves each op once.
        """
        editor, op = self._editor, self._op
        rest, region = editor.get(op.ir_slot).parent, op.regions[0].ir_slot
        entry = editor.get(region).first
        while earlier := editor.get(op.ir_slot).previous:
            editor.move(earlier, entry, 0)
        for user in sorted(editor.get(rest).users):
            targets = editor.get(user).successors
            editor.set_successors(user, tuple(entry if each == rest else each for each in targets))
        for block in members(editor.get, region):
            editor.unlink(block)
            editor.link(block, editor.get(rest).parent, editor.get(rest).previous)
        head, tail = editor.change(entry), editor.change(rest)
        head.arguments, head.name, tail.name = tail.arguments, tail.name, None
        for argument in head.arguments:
            editor.change(argument).owner = entry
        tail.arguments = tuple(self._argument_for(result, rest) for result in op.results)
        for exit_ in exits:
            node = editor.modify(exit_.ir_slot)
            node.head = node.head._replace(name=branch)
            editor.set_successors(exit_.ir_slot, (rest,))
        editor.modify(editor.get(tail.parent).parent)
        editor.erase(op.ir_slot)

    def _argument_for(self, result: Value, block: int) -> int:
        editor = self._editor
        slot = editor.add(
            ValueNode(result.type, block, result.index, result.location, editor.step, result.name)
        )
        editor.redirect(result.ir_slot, slot)
        return slot

    def erase(self, op: Op) -> None:
        self._editor.erase(op.ir_slot)

    def replace(self, op: Op, values: Iterable[Operand]) -> None:
        for result, value in zip(op.results, values, strict=True):
            self.substitute(result, value)
        self._editor.events["replace", op.ir_slot] = None
        self.erase(op)
