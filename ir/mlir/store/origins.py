"""Which old ops each new op of a rewrite replaces."""

from __future__ import annotations

from ..attributes import fuse
from .editor import Editor
from .nodes import OpNode, Tombstone, ValueNode
from .traverse import Get, replacement
from .version import Program


def origins(old: Program, new: Program) -> dict[int, list[int]]:
    """For each new op, the ops of `old` whose results or whose place it took, in order."""
    get, found = new.node, dict[int, list[int]]()
    for step in reversed(list(new.step.back_to(old.step))):
        for kind, slot in step.where[0]:
            if kind == "replace" and slot < old.size:
                results = range(slot, slot + len(old.node(slot).head.types))
                producers = [_producer(get, result) for result in results]
                new_ops = producers if any(producers) else [replacement(get, slot)]
                for new_op in dict.fromkeys(
                    op for each in new_ops for op in _through_casts(get, each)
                ):
                    if new_op >= old.size and type(get(new_op)) is OpNode:
                        found.setdefault(new_op, []).append(slot)
    return found


def _producer(get: Get, value: int) -> int:
    while value and type(get(value)) is Tombstone:
        value = get(value).value
    return int(get(value).owner) if value and type(get(value)) is ValueNode else value


def _through_casts(get: Get, op: int) -> list[int]:
    """The op itself or, for a conversion's cast, the ops that define its operands."""
    node = get(op)
    if type(node) is OpNode and node.head.name == "builtin.unrealized_conversion_cast":
        return [_producer(get, value) for value in node.operands]
    return [op]


def fuse_origins(old: Program, new: Program) -> Program:
    """`new`, with a fused location on each op that replaces several."""
    editor = None
    for op, replaced in origins(old, new).items():
        if len(replaced) > 1:
            here = new.node(op).location
            if (fused := fuse(here, *(old.node(slot).location for slot in replaced))) != here:
                editor = editor or Editor(new, op)
                editor.modify(op).location = fused
    return editor.commit() if editor else new
