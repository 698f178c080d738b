"""Common subexpressions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..ir.ssa.dominance import is_graph
from ..ir.ssa.effects import HARMLESS, NO_EFFECTS, READING, does_only
from ..ir.ssa.registry import UNKNOWN, traits
from ..ir.ssa.traverse import Get, members, nested_ops
from ..ir.verification.dominators import Dominators
from ..strategies.basic import seq
from ..strategies.core import Strategy, constant
from .batch import Batch, batched
from .dead import dce


def _common(batch: Batch, scope: int) -> Iterator[None]:
    again = [True]
    while again:  # in a graph region, a merge can change ops that have been passed
        again.clear()
        stack = [_regions(batch, scope, {}, again)]
        while stack:
            for inner in stack[-1]:
                if inner is not None:
                    stack.append(inner)
                    break
                yield
            else:
                stack.pop()


merge_common = batched("cse", _common)

_Table = dict[Any, int]


def _regions(batch: Batch, op: int, table: _Table, again: list[bool]) -> Iterator[Any]:
    """Like `_block`, it yields None after an edit, or another walk that is to be finished first."""
    get = batch.editor.get
    known = traits(get(op).head.name)
    if known.isolated or known is UNKNOWN:
        table = {}
    for region in get(op).regions:
        if entry := (get := batch.editor.get)(region).first:
            tree = Dominators(get, region).tree() if entry != get(region).last else {}
            yield _block(batch, entry, tree, table, again, is_graph(get, region))


def _block(
    batch: Batch,
    block: int,
    tree: dict[int, list[int]],
    table: _Table,
    again: list[bool],
    is_unordered: bool,
) -> Iterator[Any]:
    size, get = len(table), batch.editor.get
    reads: _Table = {}
    following = get(block).first
    while op := following:
        node = get(op)
        following, known, operands = node.next, traits(node.head.name), node.operands
        if known.commutative and len(operands) == 2 and operands[0] > operands[1]:
            operands = operands[::-1]
        key: Any = node.head, operands
        if node.regions:
            yield _regions(batch, op, table, again)
            get = batch.editor.get
        if known.effects == NO_EFFECTS and not node.regions:
            seen = table
        elif does_only(get, op, READING):
            seen = table if does_only(get, op, NO_EFFECTS) else reads
        else:
            if reads and not does_only(get, op, HARMLESS):
                reads.clear()
            continue
        if known.terminator or known.symbol or not node.head.types:
            continue
        if node.regions:
            key = key, _shape(get, op)
        if (first := seen.setdefault(key, op)) != op:
            if is_unordered:
                again.append(True)
            batch.merge(op, first)
            yield None
            get = batch.editor.get
    for below in tree.get(block, ()):
        yield _block(batch, below, tree, table, again, is_unordered)
    while len(table) > size:
        table.popitem()


def _shape(get: Get, op: int) -> tuple[Any, ...]:
    """What is in an op's regions. Its own values and blocks are numbered, downwards from -1."""
    ops = [(inner, get(inner)) for inner in nested_ops(get, op)]
    numbers: dict[int, int] = {}
    layout: list[Any] = []
    for inner, node in ops:
        defined = list(range(inner, inner + len(node.head.types)))
        for region in node.regions:
            layout.append(None)
            for block in members(get, region):
                arguments = get(block).arguments
                defined += block, *arguments
                layout += sum(1 for _ in members(get, block)), *(get(a).type for a in arguments)
        for slot in defined:
            numbers[slot] = ~len(numbers)
    for _, node in ops[1:]:
        used = [numbers.get(slot, slot) for slot in node.operands + node.successors]
        if traits(node.head.name).commutative and len(used) == 2:
            used.sort()
        layout.append((node.head, len(node.regions), *used))
    return tuple(layout)


@constant
def cse() -> Strategy:
    """After `dce`, replace each op below this one by an equal op that dominates it.

    Equal ops have the same name, types, properties, attributes, regions and operands, in either
    order if they commute. They must have no effect, or else only read, in one block, with nothing
    between them that might write.
    """
    return seq(dce, merge_common)
