"""Which old ops the new ops of a rewrite stand for."""

from __future__ import annotations

from ..attributes import fuse
from .editor import Editor
from .nodes import OpNode, Tombstone, ValueNode
from .traverse import Get, replacement
from .version import Program


def origins(old: Program, new: Program) -> dict[int, list[int]]:
    """For each new op that took over a result, or the place, of ops of `old`: those, in turn."""
    get, found = new.node, dict[int, list[int]]()
    for step in reversed(list(new.step.back_to(old.step))):
        for kind, slot in step.where[0]:
            if kind == "replace" and slot < old.size:
                results = range(slot, slot + len(old.node(slot).head.types))
                takers = [_producer(get, result) for result in results] or [replacement(get, slot)]
                for taker in dict.fromkeys(op for each in takers for op in _behind(get, each)):
                    if taker >= old.size and type(get(taker)) is OpNode:
                        found.setdefault(taker, []).append(slot)
    return found


def _producer(get: Get, value: int) -> int:
    while value and type(get(value)) is Tombstone:
        value = get(value).value
    return int(get(value).owner) if value and type(get(value)) is ValueNode else value


def _behind(get: Get, op: int) -> list[int]:
    """A conversion's cast only stands in for the ops that feed it."""
    node = get(op)
    if type(node) is OpNode and node.head.name == "builtin.unrealized_conversion_cast":
        return [_producer(get, value) for value in node.operands]
    return [op]


def fuse_origins(old: Program, new: Program) -> Program:
    """`new`, where an op that stands for several has the locations of them all."""
    editor = None
    for op, replaced in origins(old, new).items():
        if len(replaced) > 1:
            here = new.node(op).location
            if (fused := fuse(here, *(old.node(slot).location for slot in replaced))) != here:
                editor = editor or Editor(new, op)
                editor.modify(op).location = fused
    return editor.commit() if editor else new
