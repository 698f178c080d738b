"""Replacing an op by the blocks of its regions, as one edit."""

from __future__ import annotations

from .....ir import Block, Draft, Op, Region
from .....ir.mlir.attributes import DictionaryAttr
from .....ir.mlir.kit.relations import as_tuple
from .....ir.mlir.ssa.placing import Placer, Spot
from .....ir.mlir.store.editor import Editor
from .....ir.mlir.store.nodes import BlockNode, ValueNode
from .....ir.mlir.store.registry import definition
from .....ir.mlir.store.traverse import members


def obstacle(op: Op) -> str | None:
    """Why the region that holds `op` cannot have more blocks, if it cannot."""
    if (block := op.block) is None:
        return "it needs several blocks, and is in no region"
    region, parent = block.region, block.parent
    node = region.ir_version.links(region.ir_slot)
    if node.first != node.last:
        return None
    if (known := definition(parent.name)) is None:
        return f"it needs several blocks, which the unknown op '{parent.name}' may not allow"
    fields = known.ir_schema.regions
    held = fields.split(parent.regions, parent.head)
    is_single = any(f.single_block and region in as_tuple(held[f.name]) for f in fields)
    if is_single or known.traits.graph or known.traits.no_terminator:
        return f"it needs several blocks, but '{parent.name}' allows only one"
    return None


class _Placer(Placer):
    """Reads a successor as a slot: a new block has no handle, and to find its index is slow."""

    def successor(self, op: int, target: Block | int) -> int:
        return target if isinstance(target, int) else target.ir_slot


class Unfolding:
    """Splits the block of an op in two, and lines up other blocks between the halves.

    Blocks are named by numbers, which drafts of branches take as successors. Drafts use the values
    of the version where the edit began. Dominance is the argument of the rule, and is not checked.
    """

    def __init__(self, op: Op) -> None:
        self._op = op
        self._editor = Editor(op.ir_version, op.ir_slot)
        self._placer = _Placer(self._editor, op.location)
        self._start, self.rest = self._split()
        """`rest` holds the ops that followed. Its arguments take over from the op's results."""

    def take(self, region: Region) -> int:
        """Move a region's blocks to the end of the line, and give its entry."""
        blocks = list(members(self._editor.get, region.ir_slot))
        for block in blocks:
            self._editor.unlink(block)
            self._link(block, before=self.rest)
        return blocks[0]

    def header(self, block: int) -> int:
        """A new block just before another, whose arguments it takes away."""
        editor = self._editor
        new = self._link(editor.add(BlockNode((), editor.step)), before=block)
        old = editor.change(block)
        editor.change(new).arguments, old.arguments = old.arguments, ()
        for argument in editor.get(new).arguments:
            editor.change(argument).owner = new
        return new

    def end(self, block: int, branch: Draft) -> int:
        """Put a branch last in a block, after the drafts that it uses."""
        self._placer.ops([branch], Spot(block, self._editor.get(block).last))
        return self._placer.made[branch]

    def reroute(self, terminator: Op, branch: Draft, notes: DictionaryAttr | None = None) -> None:
        """Replace a terminator by a branch, which has its location and these attributes."""
        editor = self._editor
        node = editor.change(slot := self.end(editor.get(terminator.ir_slot).parent, branch))
        node.location = terminator.location
        if notes:
            node.head = node.head._replace(attributes=notes)
        editor.events["replace", terminator.ir_slot] = None
        editor.erase(terminator.ir_slot, slot)

    def finish(self, branch: Draft) -> Op:
        """Erase the op, and go on by this branch where it stood. The handle is vacant."""
        editor, op = self._editor, self._op
        self.end(self._start, branch)
        rest = editor.change(self.rest)
        rest.arguments = tuple(
            editor.add(ValueNode(each.type, self.rest, n, op.location, editor.step, each.name))
            for n, each in enumerate(op.results)
        )
        for result, argument in zip(op.results, rest.arguments):
            editor.redirect(result.ir_slot, argument)
        editor.modify(editor.get(rest.parent).parent)
        editor.erase(op.ir_slot)
        return Op(editor.commit(), op.ir_slot)

    def _link(self, block: int, before: int) -> int:
        anchor = self._editor.get(before)
        self._editor.link(block, anchor.parent, anchor.previous)
        return block

    def _split(self) -> tuple[int, int]:
        """Two blocks, of which the first ends in the op.

        The half that is cheaper to move does, so a long block is lowered in linear time from
        either end.
        """
        editor, op = self._editor, self._op.ir_slot
        old = editor.get(op).parent
        if not self._is_start_cheaper():
            rest = editor.add(BlockNode((), editor.step))
            editor.link(rest, editor.get(old).parent, old)
            while later := editor.get(op).next:
                editor.move(later, rest, editor.get(rest).last)
            return old, rest
        start = self.header(old)
        editor.change(start).name, editor.change(old).name = editor.get(old).name, None
        for branch in sorted(editor.get(old).users):
            targets = editor.get(branch).successors
            editor.set_successors(branch, tuple(start if each == old else each for each in targets))
        while (earlier := editor.get(old).first) != op:
            editor.move(earlier, start, editor.get(start).last)
        editor.unlink(op)
        editor.link(op, start, editor.get(start).last)
        return start, old

    def _is_start_cheaper(self) -> bool:
        """It takes as long as the cheaper move. The start takes the edges into its block along."""
        get = self._editor.get
        node = get(self._op.ir_slot)
        earlier, later, branches = node.previous, node.next, iter(get(node.parent).users)
        cost = len(get(node.parent).arguments)
        while later:
            if earlier:
                earlier = get(earlier).previous
            elif cost:
                cost -= 1
            elif branch := next(branches, 0):
                cost = len(get(branch).successors)
            else:
                return True
            later = get(later).next
        return False
