"""Walks over the nodes of a version or of an edit in progress, by slot."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from .nodes import OpNode, Tombstone

Get: TypeAlias = Callable[[int], Any]


def members(get: Get, owner: int) -> Iterator[int]:
    """The blocks of a region, or the ops of a block."""
    slot = get(owner).first
    while slot:
        following = get(slot).next
        yield slot
        slot = following


def child_ops(get: Get, op: int) -> Iterator[int]:
    for region in get(op).regions:
        for block in members(get, region):
            yield from members(get, block)


def nested_ops(
    get: Get, op: int, post_order: bool = False, multi_block: list[int] | None = None
) -> list[int]:
    """`op` and all the ops in it, in the order of `Handle.walk`.

    The regions that have several blocks are added to `multi_block`, outer ones first.
    """
    found = [] if post_order else [op]
    # Ops to continue from. A negated slot is an op whose nested ops have all been listed.
    stack = first_ops(get, get(op), multi_block)[::-1]
    while stack:
        slot = stack.pop()
        if slot < 0:
            found.append(-slot)
            continue
        while slot:
            node = get(slot)
            if node.regions:
                stack.append(node.next)
                (stack if post_order else found).append(-slot if post_order else slot)
                stack += first_ops(get, node, multi_block)[::-1]
                break
            found.append(slot)
            slot = node.next
    return [*found, op] if post_order else found


def first_ops(get: Get, op: OpNode, multi_block: list[int] | None = None) -> list[int]:
    """The first op of each of an op's blocks, or 0 for an empty one."""
    found = []
    for region in op.regions:
        node = get(region)
        if (slot := node.first) != node.last and multi_block is not None:
            multi_block.append(region)
        while slot:
            block = get(slot)
            found.append(block.first)
            slot = block.next
    return found


def nesting(get: Get, op: int) -> int:
    """How many levels of ops there are below `op`."""
    depth, level = 0, [op]
    while level := [child for outer in level for child in child_ops(get, outer)]:
        depth += 1
    return depth


def parent_op(get: Get, op: int) -> int:
    """The op around a live op, or 0."""
    block: int = get(op).parent
    return block and get(get(block).parent).parent


def is_inside(get: Get, op: int, outer: int) -> bool:
    """Whether the live op `op` is the op `outer`, or is nested in it."""
    while op and op != outer:
        op = parent_op(get, op)
    return op != 0


def definer(get: Get, value: int) -> int:
    """The op or block that defines a live value."""
    node = get(value)
    return value if type(node) is OpNode else node.owner


def owner_of(get: Get, slot: int) -> int:
    """The op, live or not, that defines a value. It is 0 for a block's argument, or no value."""
    if not slot:
        return 0
    node = get(slot)
    node = node.was if type(node) is Tombstone else node
    if type(node) is OpNode:
        return slot
    return int(node.owner) if node.location is None else 0  # only arguments have locations


def replacement(get: Get, op: int) -> int:
    """The op that is now in the place of `op`, or the tombstone of the last one that was."""
    node = get(op)
    while type(node) is Tombstone and node.replacement:
        op = node.replacement
        node = get(op)
    return op


def successors(get: Get, block: int) -> tuple[int, ...]:
    last = get(block).last
    found: tuple[int, ...] = get(last).successors if last else ()
    return found


def reachable_blocks(get: Get, region: int) -> list[int]:
    """The blocks that control can reach, in post-order: successors first, the entry last."""
    entry = get(region).first
    if not entry:
        return []
    found, seen, stack = [], {entry}, [(entry, iter(successors(get, entry)))]
    while stack:
        for block in stack[-1][1]:
            if block not in seen:
                seen.add(block)
                stack.append((block, iter(successors(get, block))))
                break
        else:
            found.append(stack.pop()[0])
    return found
