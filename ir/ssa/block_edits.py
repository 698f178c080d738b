"""The checked edits behind the methods of `Block` and `Region`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import IRError
from .editor import Editor
from .nodes import BlockNode, ValueNode
from .placing import Placer, Spot, own

if TYPE_CHECKING:
    from ..attributes import Type
    from .drafts import BlockDraft, Draft
    from .edits import Outcome
    from .op import Op
    from .structure import Block, Region


def _editor(part: Block | Region) -> Editor:
    return Editor(part._version, part.parent._slot)


def insert(block: Block, drafts: Sequence[Draft], at_end: bool) -> Outcome:
    editor = _editor(block)
    placer = Placer(editor, block.parent.location)
    placer.ops(drafts, Spot(block._slot, editor.get(block._slot).last if at_end else 0))
    placer.check()
    return editor.commit(), placer.made[drafts[-1]] if drafts else editor.anchor


def add_argument(block: Block, type: Type, name: str | None) -> Outcome:
    editor = _editor(block)
    location, node = editor.modify(editor.anchor).location, editor.change(block._slot)
    argument = ValueNode(type, block._slot, len(node.arguments), location, editor.step, name)
    node.arguments += (editor.add(argument),)
    return editor.commit(), editor.anchor


def erase_argument(block: Block, index: int) -> Outcome:
    editor, arguments = _editor(block), block.arguments
    if not -len(arguments) <= index < len(arguments):
        raise IRError(f"{block._describe()} has no argument {index}")
    editor.erase_argument(arguments[index]._slot)
    return editor.commit(), editor.anchor


def split(block: Block, first: Op) -> Outcome:
    editor = _editor(block)
    op = own(first, editor.get, editor.size)
    if editor.get(op).parent != block._slot:
        raise IRError(f"{first._describe()} is not in the block to be split")
    editor.modify(editor.anchor)
    rest = editor.add(BlockNode((), editor.step))
    editor.link(rest, editor.get(block._slot).parent, block._slot)
    while op:
        following = editor.get(op).next
        editor.move(op, rest, editor.get(rest).last)
        op = following
    return editor.commit(), first._slot


def erase(block: Block) -> Outcome:
    editor = _editor(block)
    node = editor.get(block._slot)
    if node.next and not node.previous:
        raise IRError(
            f"cannot erase the entry block of {block.region._describe()} before the others"
        )
    editor.erase_blocks([block._slot])
    return editor.commit(), editor.anchor


def append(region: Region, blocks: tuple[BlockDraft, ...]) -> Outcome:
    editor = _editor(region)
    if blocks:
        placer = Placer(editor, editor.modify(editor.anchor).location)
        placer.blocks(blocks, region._slot, editor.get(region._slot).last)
        placer.check()
    return editor.commit(), editor.anchor
