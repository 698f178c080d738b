"""One edit in progress: a private set of changed nodes over a version that stays as it was.

The editor maintains links, order and use lists, and refuses to leave a use dangling. It does not
check dominance: its caller does, with `check_use`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ...core.errors import IRError
from ...core.history import Step
from .. import hooks
from . import users
from .dominance import why_not_usable
from .naming import describe_op, describe_value
from .nodes import GAP, BlockNode, Head, Node, OpNode, Tombstone, ValueNode
from .operands import substitute
from .table import write
from .traverse import members, reachable_blocks
from .version import Program

_LONG_HISTORY = 50_000
_COMPACTION_INTERVAL = 4096


class Editor:
    __slots__ = ("anchor", "base", "events", "nodes", "preamble", "size", "step", "table")

    def __init__(self, version: Program, anchor: int, rule: str | None = None) -> None:
        """Start an edit at the op `anchor`."""
        self.base = base = version.plain()
        self.table = base.table
        self.preamble = base.preamble
        self.anchor = anchor
        self.size = base.size
        self.step = Step(base.step)
        self.step.rule = rule
        self.nodes: dict[int, Any] = {}
        self.events: dict[tuple[str, int], None] = {}

    def commit(self) -> Program:
        """The new version, or the old one if nothing changed. Do not use the editor afterwards.

        The step's `where` is a pair: the (kind, slot) of each event, in order, and every slot whose
        node changed in any way. The garbage collector does not track tuples of plain data.
        """
        base, step = self.base, self.step
        if not self.nodes:
            return base
        step.where = (events := tuple(self.events)), tuple(self.nodes)
        if step.count > _LONG_HISTORY and not step.count % _COMPACTION_INTERVAL:
            from .compaction import compact  # late, since few runs are so long

            compact(base.step, self.table)
        table = write(self.table, self.nodes)
        version = Program(step, base.labels, base.listeners, table, self.size, self.preamble)
        if base.listeners is not None and base.listeners.hooks:
            step.events = hooks.edit_events(base, version, self.anchor, events)
        return version

    def get(self, slot: int) -> Any:
        """A node, which must not be changed."""
        return self.nodes.get(slot) or self.table[slot >> 12][slot >> 6 & 63][slot & 63]

    def change(self, slot: int) -> Any:
        """This edit's own copy of a node, which may be changed."""
        if slot in self.nodes:
            return self.nodes[slot]
        node = self.nodes[slot] = self.table[slot >> 12][slot >> 6 & 63][slot & 63].copy()
        return node

    def modify(self, op: int) -> OpNode:
        """`change` for an op, with a `modify` event."""
        if op < self.base.size:
            self.events["modify", op] = None
        node: OpNode = self.change(op)
        return node

    def add(self, node: Node) -> int:
        slot = self.size
        self.nodes[slot] = node
        self.size = slot + 1
        return slot

    def add_op(self, head: Head, location: Any, names: Sequence[str | None] = ()) -> int:
        """A new op with its results, but no operands, regions or place yet."""
        slot = self.add(OpNode(head, (), (), (), location, self.step, names[0] if names else None))
        for index in range(1, len(head.types)):
            name = names[index] if index < len(names) else None
            self.add(ValueNode(head.types[index], slot, index, None, self.step, name))
        self.events["insert", slot] = None
        return slot

    def link(self, slot: int, parent: int, previous: int) -> None:
        """Put an op in a block, or a block in a region, after `previous` (0: first)."""
        node = self.change(slot)
        if previous:
            before = self.change(previous)
            following, before.next = before.next, slot
        else:
            owner = self.change(parent)
            following, owner.first = owner.first, slot
        node.parent, node.previous, node.next = parent, previous, following
        if not following:
            self.change(parent).last = slot
            node.order = before.order + GAP if previous else 0
            return
        after = self.change(following)
        after.previous = slot
        if not previous:
            node.order = after.order - GAP
        elif after.order - before.order > 1:
            # Insertions come in runs, each after the last, so most of the room is left after it.
            node.order = before.order + max(1, (after.order - before.order) >> 4)
        else:
            self._renumber(slot, before.order)

    def _renumber(self, slot: int, low: int) -> None:
        """Make room from `slot` on, by spacing out the shortest run that is sparse enough.

        This is Dietz and Sleator's list labelling, which moves O(log n) keys an insertion on
        average.
        """
        run, end = [slot], self.get(slot).next
        while end and self.get(end).order - low <= 16 * (len(run) + 1) ** 2:
            run.append(end)
            end = self.get(end).next
        gap = (self.get(end).order - low) // (len(run) + 1) if end else GAP
        for count, member in enumerate(run, 1):
            self.change(member).order = low + count * gap

    def unlink(self, slot: int) -> None:
        self._unlink(self.get(slot))

    def _unlink(self, node: OpNode | BlockNode) -> None:
        if node.previous:
            self.change(node.previous).next = node.next
        else:
            self.change(node.parent).first = node.next
        if node.next:
            self.change(node.next).previous = node.previous
        else:
            self.change(node.parent).last = node.previous

    def move(self, op: int, block: int, previous: int) -> None:
        self.unlink(op)
        self.link(op, block, previous)
        self.modify(op)

    def set_operands(self, op: int, operands: tuple[int, ...]) -> None:
        node = self.modify(op)
        self._swap_uses(op, node.operands, operands)
        node.operands = operands

    def set_successors(self, op: int, successors: tuple[int, ...]) -> None:
        node = self.modify(op)
        self._swap_uses(op, node.successors, successors)
        node.successors = successors

    def _swap_uses(self, op: int, old: Iterable[int], new: Iterable[int]) -> None:
        had, has = dict.fromkeys(old), dict.fromkeys(new)
        for slot in had:
            if slot not in has:
                node = self.change(slot)
                node.users = users.drop(node.users, op)
        for slot in has:
            if slot not in had:
                node = self.change(slot)
                node.users = users.add(node.users, op)

    def redirect(self, old: int, new: int, only: Collection[int] | None = None) -> None:
        """Make the users of the value `old`, or `only` these, use `new` instead."""
        if old == new:
            return
        source = self.change(old)
        self._move_uses(source.users if only is None else only, old, new)
        for user in only or ():
            source.users = users.drop(source.users, user)
        if only is None or not source.users:
            source.users = users.Redirected()
            source.users.to = new

    def _move_uses(self, ops: Iterable[int], old: int, new: int) -> None:
        target = self.change(new)
        target.users = target.users or ()  # it may itself have been redirected
        for user in sorted(ops):
            node = self.modify(user)
            node.operands = substitute(node.operands, old, new)
            target.users = users.add(target.users, user)

    def replace(self, op: int, values: Sequence[int], replacement: int = 0) -> None:
        """Replace all uses of an op's results by `values`, and erase it."""
        node = self.get(op)
        if len(values) != 1 or node.regions or not node.parent or op in node.operands:
            for old, new in enumerate(values, op):
                self.redirect(old, new)
            self.events["replace", op] = None
            self.erase(op, replacement)
            return
        # A fast path for most ops, which does not copy the op that is about to be erased.
        self._move_uses(node.users, op, values[0])
        self.events["replace", op] = None
        self._remove(op, node, Tombstone(node, self.step, replacement, values[0]))

    def check_use(self, value: int, user: int) -> None:
        if why := why_not_usable(self.get, value, user):
            name = describe_value(self.get, value)
            raise IRError(f"{describe_op(self.get(user))} cannot use {name}: {why}")

    def erase(self, op: int, replacement: int = 0) -> None:
        """Erase an op and all that is in it. If its uses were all redirected, it was replaced."""
        node = self.get(op)
        is_unused = type(node.users) is tuple and not node.users and len(node.head.types) < 2
        if is_unused and node.parent and not node.regions:
            self._remove(op, node, Tombstone(node, self.step, replacement))  # a fast path
            return
        results = range(op, op + len(node.head.types))
        if results and all(type(self.get(slot).users) is users.Redirected for slot in results):
            self.events["replace", op] = None
        if node.parent:
            self._unlink(node)
        self._erase_all(self._contents(op))
        self.nodes[op].replacement = replacement

    def _remove(self, op: int, node: OpNode, tombstone: Tombstone) -> None:
        self._unlink(node)
        self._drop_uses(op, node)
        self.events["erase", op] = None
        self.nodes[op] = tombstone

    def erase_blocks(self, blocks: Sequence[int]) -> None:
        """Erase blocks of one region, which may use and branch to each other."""
        self.modify(self.get(self.get(blocks[0]).parent).parent)
        for block in blocks:
            self.unlink(block)
        self.erase_unlinked(blocks)

    def erase_unlinked(self, slots: Sequence[int]) -> None:
        """Erase ops and blocks that are in no list any more. They may use each other."""
        self._erase_all(self._contents(*slots))

    def erase_arguments(self, block: int, indices: Collection[int]) -> None:
        node, dropped = self.change(block), set(indices)
        self.modify(self.get(node.parent).parent)
        old = node.arguments
        node.arguments = tuple(slot for index, slot in enumerate(old) if index not in dropped)
        for index in range(min(dropped), len(node.arguments)):
            self.change(node.arguments[index]).index = index
        for index in sorted(dropped, reverse=True):
            self.erase_value(old[index])

    def _contents(self, *outer: int) -> list[int]:
        """The ops, blocks and regions to erase: users before definitions, parts before wholes."""
        found, stack = [], list(outer[::-1])
        while stack:  # the reverse of that order is a plain pre-order
            slot = stack.pop()
            found.append(slot)
            node = self.get(slot)
            if type(node) is OpNode:
                stack += node.regions[::-1]
            elif type(node) is BlockNode:
                stack += list(members(self.get, slot))[::-1]
            else:
                live = dict.fromkeys(reachable_blocks(self.get, slot))
                stack += [b for b in members(self.get, slot) if b not in live][::-1]
                stack += live
        return found[::-1]

    def _drop_uses(self, op: int, node: OpNode) -> None:
        for used in node.operands + node.successors:
            source = self.change(used)
            source.users = users.drop(source.users, op)

    def _erase_all(self, slots: Sequence[int]) -> None:
        get = self.get
        # All uses go first, since in a graph region or a loop some come before their definitions.
        for slot in slots:
            node = get(slot)
            if type(node) is OpNode:
                self._drop_uses(slot, node)
        for slot in slots:
            node = get(slot)
            if type(node) is OpNode:
                self.events["erase", slot] = None
                for result in range(slot + len(node.head.types) - 1, slot, -1):
                    self.erase_value(result)
                self.erase_value(slot)
                continue
            if type(node) is BlockNode:
                if node.users:
                    branch = describe_op(get(min(node.users)))
                    raise IRError(f"cannot erase a block that {branch} still branches to")
                self.events["erase_block", slot] = None
                for argument in node.arguments:
                    self.erase_value(argument)
            self.nodes[slot] = Tombstone(node, self.step)

    def erase_value(self, slot: int) -> None:
        node = self.get(slot)
        if node.users:
            name, user = describe_value(self.get, slot), describe_op(self.get(min(node.users)))
            raise IRError(f"cannot erase {name}: it is still used by {user}")
        value = 0
        if type(node.users) is users.Redirected:
            node = self.change(slot)
            value, node.users = node.users.to, ()
        self.nodes[slot] = Tombstone(node, self.step, 0, value)
