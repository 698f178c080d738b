"""Edits that change the types of values, and insert casts back to the old types for their users."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from ....ir.core.errors import IRError
from ....ir.mlir.attributes import DictionaryAttr, Type
from ....ir.mlir.ssa.drafts import Draft
from ....ir.mlir.ssa.edits import place_all, replace_results
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.ssa.placing import InsertPoint, Placer
from ....ir.mlir.store.editor import Editor
from ....ir.mlir.store.nodes import Head, ValueNode
from .target import CAST

_NO_ATTRIBUTES = DictionaryAttr()


class ConversionRewriter:
    """One edit at an op. A value replaced by a single value is tracked to it, not to the cast."""

    def __init__(self, op: Op, convert_type: Callable[[Type], tuple[Type, ...]]) -> None:
        node = op.ir_node
        self.op, self.convert_type = op, convert_type
        self.editor = Editor(op.ir_version, op.ir_slot)
        self.placer = Placer(self.editor, node.location, donor=op.ir_slot)
        self.spot = InsertPoint(node.parent, node.previous)
        self.place = op.ir_slot
        """The slot of the op, or of its replacement."""

    def finish(self) -> Op:
        return Op(self.editor.commit(), self.place)

    def modify(self, head: Head, operands: Iterable[Any]) -> None:
        self.editor.set_operands(self.place, tuple(place_all(self.placer, operands, self.spot)))
        self.editor.modify(self.place).head = head

    def replace(self, values: Iterable[Any], before: Iterable[Draft] = ()) -> None:
        editor, op, start = self.editor, self.op, self.spot.previous
        if not self.spot.block:
            raise IRError(f"{op.ir_describe()} is the outermost op: use `op.replace`")
        self.placer.ops(before, self.spot)
        new = place_all(self.placer, values, self.spot)
        last = self.spot.previous if self.spot.previous != start else 0
        counts = [len(self.convert_type(each)) for each in op.head.types]
        if len(new) != sum(counts):
            raise IRError(
                f"the results of {op.ir_describe()} convert to {sum(counts)} values, "
                f"and {len(new)} replace them"
            )
        groups = grouped(new, counts)
        replacements = [
            self._cast_back(old, group, self.spot) for old, group in enumerate(groups, op.ir_slot)
        ]
        self.placer.check()
        replace_results(editor, op, replacements, retype=False, replacement=last)
        for old, group in enumerate(groups, op.ir_slot):
            self._track_to(old, group)
        self.place = last or op.ir_slot

    def convert_arguments(self, block: int, skipped: int = 0) -> None:
        editor, spot = self.editor, InsertPoint(block, 0)
        old_arguments = editor.get(block).arguments
        arguments = list(old_arguments[:skipped])
        for old in old_arguments[skipped:]:
            node = editor.get(old)
            if (types := self.convert_type(node.type)) == (node.type,):
                arguments.append(old)
                continue
            group = [
                editor.add(ValueNode(type, block, 0, node.location, editor.step, name))
                for type, name in zip(types, _names(node.name, len(types)))
            ]
            arguments += group
            if node.users:
                editor.redirect(old, self._cast_back(old, group, spot))
            editor.erase_value(old)
            self._track_to(old, group)
        if tuple(arguments) != old_arguments:
            editor.change(block).arguments = tuple(arguments)
            editor.modify(editor.get(editor.get(block).parent).parent)
            for index, slot in enumerate(arguments):
                editor.change(slot).index = index

    def _cast_back(self, old: int, group: Sequence[int], spot: InsertPoint) -> int:
        """Return a value of the type of `old` for its users, cast from `group` if necessary."""
        editor, node = self.editor, self.editor.get(old)
        if len(group) == 1:
            if group[0] >= editor.base.size and not editor.get(group[0]).name:
                editor.change(group[0]).name = node.name
            if not node.users or editor.get(group[0]).type is node.type:
                return group[0]
        head = Head(CAST, (node.type,), None, _NO_ATTRIBUTES)
        cast = editor.add_op(head, node.location or self.op.location)
        editor.link(cast, spot.block, spot.previous)
        editor.set_operands(cast, tuple(group))
        self.placer.uses += [(value, cast) for value in group]
        spot.previous = cast
        return cast

    def _track_to(self, old: int, group: Sequence[int]) -> None:
        if len(group) == 1:
            self.editor.nodes[old].value = group[0]


def grouped(items: Iterable[int], counts: Iterable[int]) -> list[list[int]]:
    rest = iter(items)
    return [list(islice(rest, count)) for count in counts]


def _names(name: str | None, count: int) -> list[str | None]:
    if count == 1:
        return [name]
    return [f"{name}_{index}" if name and name.isidentifier() else None for index in range(count)]
