"""Several changes to control flow as one edit, which is whole again only at its end.

Every handle given to a `Surgery` is of the version where it began. Dominance is not checked: that
is the argument of the rule that uses it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from .drafts import Draft, Operand
from .editor import Editor
from .nodes import ValueNode
from .op import Op
from .placing import Placer, Spot
from .structure import Block
from .traverse import members
from .value import Value


class Surgery:
    def __init__(self, op: Op) -> None:
        self._op = op
        self._editor = Editor(op._version, op._slot)
        self._placer = Placer(self._editor, op.location, donor=op._slot)
        self._successors: dict[int, int] = {}
        """What took over from each value that was substituted everywhere."""

    def finish(self) -> Op:
        """The handle is at the op where it began, or at what took its place."""
        return self._op._revisit(Op(self._editor.commit(), self._op._slot))

    def _slot(self, value: Operand, before: Op) -> int:
        """The slot of what now stands for a value. A draft is placed just before an op."""
        if isinstance(value, Value):
            return self._current(value._slot)
        editor, size = self._editor, self._editor.size
        node = editor.get(before._slot)
        slot = self._placer.value(value, Spot(node.parent, node.previous))
        for made in self._placer.made.values():
            if made >= size:
                editor.set_operands(made, tuple(map(self._current, editor.get(made).operands)))
        return slot

    def _current(self, slot: int) -> int:
        while slot in self._successors:
            slot = self._successors[slot]
        return slot

    def substitute(self, old: Value, new: Operand, only: Iterable[Op] | None = None) -> None:
        """All users of `old`, or `only` these, use `new`. A draft goes before the first op."""
        editor = self._editor
        if not isinstance(new, Value) and not editor.get(old._slot).users:
            return  # so that no op is made in vain
        slot = self._slot(new, self._op)
        editor.redirect(old._slot, slot, None if only is None else [op._slot for op in only])
        if only is None and slot != old._slot:
            self._successors[old._slot] = slot
        if slot >= editor.base.size and only is None:
            node = editor.change(slot)
            node.name = node.name or old.name

    def set_operands(self, op: Op, operands: Iterable[Operand]) -> None:
        self._editor.set_operands(op._slot, tuple([self._slot(each, op) for each in operands]))

    def drop_operands(self, op: Op, places: Collection[int]) -> None:
        if places:
            operands = enumerate(self._editor.get(op._slot).operands)
            self._editor.set_operands(op._slot, tuple(v for n, v in operands if n not in places))

    def drop_arguments(self, block: Block, places: Iterable[int]) -> None:
        arguments = block.arguments
        for place in sorted(places, reverse=True):
            self._editor.erase_argument(arguments[place]._slot)

    def move_arguments(self, source: Block, target: Block) -> None:
        """Make the arguments of one block the last of another's."""
        editor = self._editor
        old, new = editor.change(source._slot), editor.change(target._slot)
        for index, slot in enumerate(old.arguments, len(new.arguments)):
            node = editor.change(slot)
            node.owner, node.index = target._slot, index
        old.arguments, new.arguments = (), new.arguments + old.arguments

    def reshape(self, op: Op, draft: Draft) -> None:
        """Give an op the properties, operands and successors of a draft of the same kind."""
        self._editor.modify(op._slot).head = op.head._replace(properties=draft.head.properties)
        self.set_operands(op, draft.operands)
        targets = (self._placer.successor(op._slot, target) for target in draft.successors)
        self._editor.set_successors(op._slot, tuple(targets))

    def keep_results(self, kept: Sequence[Value]) -> None:
        """Remake the first op, as it now is, with results that take over from just these values."""
        editor, old = self._editor, self._op._slot
        node = editor.get(old)
        head = node.head._replace(types=tuple(value.type for value in kept))
        names = tuple(value.name for value in kept)
        draft = Draft.__new__(Draft)._fill(head, regions=self._op.regions, names=names)
        self._placer.ops([draft], Spot(node.parent, node.previous))
        new = self._placer.made[draft]
        editor.set_operands(new, editor.get(old).operands)
        for slot, value in enumerate(kept, new):
            editor.redirect(value._slot, slot)
        editor.events["replace", old] = None
        editor.erase(old, new)

    def splice(self, block: Block, arguments: Iterable[Operand], before: Op) -> None:
        """Move all but the last op of a block, for these arguments, to just before an op."""
        editor = self._editor
        for argument, value in zip(block.arguments, arguments):
            self.substitute(argument, value)
        for op in list(members(editor.get, block._slot))[:-1]:
            anchor = editor.get(before._slot)
            editor.move(op, anchor.parent, anchor.previous)

    def absorb(self, block: Block, arguments: Iterable[Value]) -> None:
        """Replace the first op, the only branch to `block`, by all of that block's ops."""
        editor, home = self._editor, self._editor.get(self._op._slot).parent
        for argument, value in zip(block.arguments, arguments):
            self.substitute(argument, value)
        for op in members(editor.get, block._slot):
            editor.move(op, home, editor.get(home).last)
        editor.erase(self._op._slot)
        editor.erase_blocks([block._slot])

    def swap_regions(self) -> None:
        """Exchange the two regions of the first op."""
        node = self._editor.modify(self._op._slot)
        node.regions = node.regions[::-1]
        for order, region in enumerate(node.regions):
            self._editor.change(region).order = order

    def unwrap(self, exits: Iterable[Op], branch: str) -> None:
        """Replace the first op by the blocks of its region, whose `exits` become branches.

        The ops before it join the region's entry, and those after it stay in their block. So a run
        of such ops, taken in order, moves each op once.
        """
        editor, op = self._editor, self._op
        rest, region = editor.get(op._slot).parent, op.regions[0]._slot
        entry = editor.get(region).first
        while earlier := editor.get(op._slot).previous:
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
            node = editor.modify(exit_._slot)
            node.head = node.head._replace(name=branch)
            editor.set_successors(exit_._slot, (rest,))
        editor.modify(editor.get(tail.parent).parent)
        editor.erase(op._slot)

    def _argument_for(self, result: Value, block: int) -> int:
        editor = self._editor
        slot = editor.add(
            ValueNode(result.type, block, result.index, result.location, editor.step, result.name)
        )
        editor.redirect(result._slot, slot)
        return slot

    def erase(self, op: Op) -> None:
        self._editor.erase(op._slot)

    def replace(self, op: Op, values: Iterable[Operand]) -> None:
        for result, value in zip(op.results, values, strict=True):
            self.substitute(result, value)
        self._editor.events["replace", op._slot] = None
        self.erase(op)
