"""The checked edits behind the methods of `Op` and `Value`. Each returns a version and a slot."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ...core.errors import IRError
from ...core.history import NO_LABELS, Step
from ..store.dominance import is_graph, why_not_visible
from ..store.editor import Editor
from ..store.naming import describe_value
from ..store.nodes import Head, OpNode, Tombstone, ValueNode
from ..store.registry import traits
from ..store.table import from_items
from ..store.traverse import Get, definer, is_inside, members
from ..store.users import Redirected
from ..store.version import ROOT, Preamble, Program
from .drafts import Draft, DraftResult, Operand
from .part import Part
from .placing import InsertPoint, Placer, own

if TYPE_CHECKING:
    from ..attributes import Location, Type
    from .op import Op
    from .structure import Block
    from .value import Value

Outcome: TypeAlias = tuple[Program, int]


def slot_in(here: Any, other: Any) -> int:
    """The slot, in the version of `here`, of a handle from that version or another."""
    version = here.ir_version
    return own(other, version.content, version.size)


def position(get: Get, op: int, after: bool = False) -> tuple[int, int]:
    """The insertion point before or `after` an op, vacant or not: a block, and the op to follow.

    The block is 0 if there is no such point: around the outermost op, or in an erased block.
    """
    node = get(op)
    if type(node) is not Tombstone:
        return node.parent, op if after else node.previous
    block = node.was.parent
    if not block or type(get(block)) is Tombstone:
        return 0, 0
    while op and type(node := get(op)) is Tombstone:
        op = node.replacement or node.was.previous
    return block, op if op and get(op).parent == block else 0


def start(draft: Draft, location: Location) -> Outcome:
    """A new program that consists of `draft`."""
    editor = Editor(Program(Step(), NO_LABELS, None, from_items([None]), ROOT, Preamble()), ROOT)
    placer = Placer(editor, location)
    placer.ops([draft], InsertPoint(0, 0))
    placer.check()
    return editor.commit(), ROOT


def replace(op: Op, values: Sequence[Any], before: Iterable[Draft], retype: bool) -> Outcome:
    slot, node = op.ir_slot, op.ir_node
    editor = Editor(op.ir_version, slot)
    if len(values) == 1 and not before and _is_same_typed_operand(op, node, values[0]):
        editor.replace(slot, (values[0].ir_slot,))  # the most common rewrite needs no check
        return editor.commit(), slot
    placer = Placer(editor, node.location, donor=slot)
    point = InsertPoint(node.parent, node.previous)
    if before:
        placer.ops(before, point)
    new = place_all(placer, values, point)
    if not node.parent and len(placer.made) != 1:
        raise IRError(f"{op.ir_describe()} is the outermost op: only one draft can replace it")
    placer.check()
    last = point.previous if point.previous != node.previous else 0
    replace_results(editor, op, new, retype, last)
    return editor.commit(), last or slot


def _is_same_typed_operand(op: Op, node: OpNode, item: Any) -> bool:
    """Whether `item` is an operand of the op, is not its one result, and has that result's type."""
    return (
        isinstance(item, Part)
        and item.ir_version is op.ir_version
        and item.ir_slot in node.operands
        and item.ir_slot != op.ir_slot
        and node.head.types == (item.type,)  # type: ignore[attr-defined]
    )


def place_all(placer: Placer, values: Iterable[Any], point: InsertPoint) -> list[int]:
    """The slots of values, of all the results of ops and drafts, and of those in sequences."""
    slots: list[int] = []
    for item in values:
        if isinstance(item, Part):
            slots.append(placer.existing(item))
        elif isinstance(item, Draft):
            slots += range(first := placer.op(item, point), first + len(item.head.types))
        elif hasattr(type(item), "ir_node"):
            slots += map(placer.existing, item.results)
        elif hasattr(type(item), "__iter__") and not isinstance(item, str):
            slots += place_all(placer, item, point)
        else:
            slots.append(placer.value(item, point))
    return slots


def replace_results(
    editor: Editor, op: Op, new: Sequence[int], retype: bool, replacement: int = 0
) -> None:
    """Replace an op by the values `new`, if they can stand for its results."""
    slot, count = op.ir_slot, len(op.ir_node.head.types)
    if len(new) != count:
        raise IRError(f"{op.ir_describe()} has {count} results, and {len(new)} values replace them")
    for old, value in enumerate(new, slot):
        if slot <= value < slot + count:
            raise IRError(f"{op.ir_describe()} cannot be replaced by its own result")
        result = editor.get(old)
        users = result.users
        if users and editor.size > editor.base.size and max(users) >= editor.base.size:
            raise IRError(f"what replaces {op.ir_describe()} cannot use its result")
        if value >= editor.base.size:
            node = editor.change(value)
            node.name = node.name or result.name
        else:  # a new value is where the op was, so it dominates the op's users
            for user in users:
                editor.check_use(value, user)
        if not retype:
            _check_type(editor, old, value)
    editor.replace(slot, new, replacement)


def _check_type(editor: Editor, old: int, new: int) -> None:
    before: OpNode | ValueNode = editor.get(old)
    if before.users and before.type is not (after := editor.get(new).type):
        raise IRError(
            f"cannot replace {describe_value(editor.get, old)}, of type {before.type}, with a "
            f"value of type {after} (pass retype=True if that is meant)"
        )


def erase(op: Op) -> Outcome:
    editor = _editor(op)
    if not editor.get(op.ir_slot).parent:
        raise IRError(f"cannot erase {op.ir_describe()}: it is the outermost op")
    replacement = _replacing_neighbour(editor.get, op.ir_slot)
    editor.erase(op.ir_slot, replacement)
    return editor.commit(), replacement or op.ir_slot


def _replacing_neighbour(get: Get, op: int) -> int:
    """The op next to `op` that the running rule made, and that now has the users of `op`, or 0."""
    node = get(op)
    if type(node.users) is Redirected and type(get(node.users.to)) is not Tombstone:
        new_op = definer(get, node.users.to)
        if new_op > op and new_op in (node.previous, node.next):
            born = get(new_op).born
            return new_op if isinstance(born, Step) and born.rule is None else 0
    return 0


def _editor(op: Op) -> Editor:
    _ = op.ir_node  # raises if the handle is vacant
    return Editor(op.ir_version, op.ir_slot)


def _point_next_to(editor: Editor, op: Op, after: bool) -> InsertPoint:
    point = InsertPoint(*position(editor.get, op.ir_slot, after))
    if not point.block:
        raise IRError(f"nothing can be put next to {op.ir_describe()}: it is in no block")
    return point


def insert(op: Op, drafts: Sequence[Draft], after: bool) -> Outcome:
    editor = Editor(op.ir_version, op.ir_slot)
    point, node = _point_next_to(editor, op, after), editor.get(op.ir_slot)
    placer = Placer(editor, (node.was if op.is_vacant else node).location)
    placer.ops(drafts, point)
    placer.check()
    return editor.commit(), placer.made[drafts[-1]] if drafts else op.ir_slot


def move(op: Op, anchor: Op, after: bool) -> Outcome:
    editor, slot = _editor(op), op.ir_slot
    get, target = editor.get, own(anchor, editor.get, editor.size, or_vacant=anchor.is_vacant)
    block, previous = position(get, target, after)
    node = get(slot)
    if slot == previous or (block, previous) == (node.parent, node.previous):
        return op.ir_version, slot
    if not block or not node.parent or is_inside(get, get(get(block).parent).parent, slot):
        raise IRError(f"cannot move {op.ir_describe()} next to {anchor.ir_describe()}")
    if node.successors and get(block).parent != get(node.parent).parent:
        raise IRError(f"cannot move {op.ir_describe()} away from the region that it branches in")
    placer = Placer(editor, node.location)
    editor.move(slot, block, previous)
    placer.recheck(slot)
    if not _still_dominates(get, slot, node):
        for result in range(slot, slot + len(node.head.types)):
            placer.uses += [(result, user) for user in get(result).users]
    placer.check()
    return editor.commit(), slot


def _still_dominates(get: Get, op: int, was: OpNode) -> bool:
    """Whether a moved op dominates its old position, and so its users, without visiting them."""
    node = get(op)
    region = get(node.parent).parent
    if node.parent == was.parent:
        return is_graph(get, region) or bool(was.previous and node.order < get(was.previous).order)
    old_region = get(was.parent).parent
    owner = get(old_region).parent
    return not (
        region == old_region
        or traits(get(owner).head.name).isolated
        or why_not_visible(get, op, owner)
    )


def inline(op: Op, block: Block, arguments: Sequence[Operand]) -> Outcome:
    if len(arguments) != len(block.arguments):
        raise IRError(
            f"cannot inline a block at {op.ir_describe()}: "
            f"it takes {len(block.arguments)} arguments, not {len(arguments)}"
        )
    for parameter, argument in zip(block.arguments, arguments):
        if hasattr(argument, "_as_value"):
            slot_in(op, argument)  # raises if it is of another program, even if it goes unused
        if parameter.is_used and parameter.type is not argument.type:
            raise IRError(
                f"cannot inline a block at {op.ir_describe()}: {parameter.ir_describe()} "
                f"has type {parameter.type}, not {argument.type}"
            )
    if block.parent != op:
        drafts, yielded = block.clone(arguments)
        # An argument's effects must happen first, and even if the block does not use it.
        given = (each.draft if isinstance(each, DraftResult) else each for each in arguments)
        first = [each for each in given if isinstance(each, Draft)]
        return replace(op, yielded, first + drafts, retype=False)
    editor = _editor(op)
    placer, point = Placer(editor, op.location), _point_next_to(editor, op, after=False)
    source = editor.get(block.ir_slot)
    if source.previous or source.next:
        raise IRError(f"cannot inline one of several blocks of a region of {op.ir_describe()}")
    for old, argument in zip(source.arguments, arguments):
        editor.check_use(value := placer.value(argument, point), op.ir_slot)
        editor.redirect(old, value)
    was_graph = is_graph(editor.get, source.parent)
    for inner in list(members(editor.get, block.ir_slot))[:-1]:
        editor.move(inner, point.block, point.previous)
        point.previous = inner
        if was_graph:
            placer.recheck(inner)
    placer.check()
    replace_results(
        editor, op, editor.get(source.last).operands if source.last else (), retype=False
    )
    return editor.commit(), op.ir_slot


def set_operands(op: Op, operands: Iterable[Any]) -> Outcome:
    editor, slot = _editor(op), op.ir_slot
    placer = Placer(editor, op.location)
    new = tuple(place_all(placer, operands, InsertPoint(*position(editor.get, slot))))
    if new != (old := editor.get(slot).operands):
        editor.set_operands(slot, new)
        placer.uses += [(value, slot) for value in sorted(set(new) - set(old))]
    placer.check()
    return editor.commit(), slot


def set_successors(op: Op, blocks: Sequence[Block]) -> Outcome:
    editor, slot = _editor(op), op.ir_slot
    placer = Placer(editor, op.location)
    new = tuple(placer.successor(slot, target) for target in blocks)
    if new != editor.get(slot).successors:
        editor.set_successors(slot, new)
    return editor.commit(), slot


def set_head(op: Op, head: Head) -> Outcome:
    editor = _editor(op)
    if head != editor.get(op.ir_slot).head:
        editor.modify(op.ir_slot).head = head
    return editor.commit(), op.ir_slot


def set_location(op: Op, location: Location) -> Outcome:
    editor = _editor(op)
    if location != op.location:
        editor.modify(op.ir_slot).location = location
    return editor.commit(), op.ir_slot


def _anchor_of(get: Get, value: int) -> int:
    """The op that defines a value, or that holds the block that does."""
    slot = definer(get, value)
    node = get(slot)
    return slot if type(node) is OpNode else get(node.parent).parent


def replace_uses(
    value: Value, new: Operand, where: Callable[[Op], bool] | None, retype: bool
) -> Outcome:
    old, get = value.ir_slot, value.ir_version.node
    editor = Editor(value.ir_version, home := _anchor_of(get, old))
    source = definer(get, old)
    point = InsertPoint(get(source).parent, source) if source == home else InsertPoint(source, 0)
    users = [user.ir_slot for user in value.users if where is None or where(user)]
    if not users:
        return value.ir_version, home
    placer = Placer(editor, value.location)
    slot = placer.value(new, point)
    if not retype:
        _check_type(editor, old, slot)
    editor.redirect(old, slot, users)
    placer.uses += [(slot, user) for user in users]
    placer.check()
    return editor.commit(), home


def set_type(value: Value, type: Type) -> Outcome:
    editor = Editor(value.ir_version, home := _anchor_of(value.ir_version.node, value.ir_slot))
    if type is not value.type:
        node = editor.modify(home)
        if value.op is not None:
            types = list(node.head.types)
            types[value.index] = type
            node.head = node.head._replace(types=tuple(types))
        if value.ir_slot != home:
            editor.change(value.ir_slot).type = type
    return editor.commit(), home
