"""The checked edits behind the methods of `Block` and `Region`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.errors import IRError
from ..store.editor import Editor
from ..store.nodes import BlockNode, ValueNode
from .placing import InsertPoint, Placer, own

if TYPE_CHECKING:
    from ..attributes import Type
    from .drafts import BlockDraft, Draft
    from .edits import Outcome
    from .op import Op
    from .structure import Block, Region


def _editor(part: Block | Region) -> Editor:
    return Editor(part.ir_version, part.parent.ir_slot)


def insert(block: Block, drafts: Sequence[Draft], at_end: bool) -> Outcome:
    editor = _editor(block)
    placer = Placer(editor, block.parent.location)
    placer.ops(drafts, InsertPoint(block.ir_slot, editor.get(block.ir_slot).last if at_end else 0))
    placer.check()
    return editor.commit(), placer.made[drafts[-1]] if drafts else editor.anchor


def add_argument(block: Block, type: Type, name: str | None) -> Outcome:
    editor = _editor(block)
    location, node = editor.modify(editor.anchor).location, editor.change(block.ir_slot)
    argument = ValueNode(type, block.ir_slot, len(node.arguments), location, editor.step, name)
    node.arguments += (editor.add(argument),)
    return editor.commit(), editor.anchor


def erase_argument(block: Block, index: int) -> Outcome:
    editor, arguments = _editor(block), block.arguments
    if not -len(arguments) <= index < len(arguments):
        raise IRError(f"{block.ir_describe()} has no argument {index}")
    editor.erase_arguments(block.ir_slot, [index % len(arguments)])
    return editor.commit(), editor.anchor


def split(block: Block, first: Op) -> Outcome:
    editor = _editor(block)
    op = own(first, editor.get, editor.size)
    if editor.get(op).parent != block.ir_slot:
        raise IRError(f"{first.ir_describe()} is not in the block to be split")
    editor.modify(editor.anchor)
    rest = editor.add(BlockNode((), editor.step))
    editor.link(rest, editor.get(block.ir_slot).parent, block.ir_slot)
    while op:
        following = editor.get(op).next
        editor.move(op, rest, editor.get(rest).last)
        op = following
    return editor.commit(), first.ir_slot


def erase(block: Block) -> Outcome:
    editor = _editor(block)
    node = editor.get(block.ir_slot)
    if node.next and not node.previous:
        raise IRError(
            f"cannot erase the entry block of {block.region.ir_describe()} before the others"
        )
    editor.erase_blocks([block.ir_slot])
    return editor.commit(), editor.anchor


def append(region: Region, blocks: tuple[BlockDraft, ...]) -> Outcome:
    editor = _editor(region)
    if blocks:
        placer = Placer(editor, editor.modify(editor.anchor).location)
        placer.blocks(blocks, region.ir_slot, editor.get(region.ir_slot).last)
        placer.check()
    return editor.commit(), editor.anchor
