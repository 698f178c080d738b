"""Replacing an op with the blocks of its regions, in a single edit."""

from .....ir import Block, Draft, Op, Region
from .....ir.mlir.attributes import DictionaryAttr
from .....ir.mlir.kit.relations import as_tuple
from .....ir.mlir.ssa.placing import InsertPoint, Placer
from .....ir.mlir.store.editor import Editor
from .....ir.mlir.store.nodes import BlockNode, ValueNode
from .....ir.mlir.store.registry import definition
from .....ir.mlir.store.traverse import members


def obstacle(op: Op) -> str | None:
    """Why the region that contains `op` cannot have several blocks, or None if it can."""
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
    """Treats an integer successor as a slot, because new blocks have no handles yet."""

    def successor(self, op: int, target: Block | int) -> int:
        return target if isinstance(target, int) else target.ir_slot


class BlockSplitter:
    """Splits the block of an op in two, and inserts other blocks between the halves.

    Blocks are identified by slots, which drafts of branches take as successors. Drafts use values
    of the version in which the edit began. Dominance is not checked: the caller must preserve it.
    """

    def __init__(self, op: Op) -> None:
        self._op = op
        self._editor = Editor(op.ir_version, op.ir_slot)
        self._placer = _Placer(self._editor, op.location)
        self._start, self.rest = self._split()
        """`rest` holds the ops after the split. Its arguments replace the op's results."""

    def take(self, region: Region) -> int:
        """Move a region's blocks to just before `rest`, and return the entry block."""
        blocks = list(members(self._editor.get, region.ir_slot))
        for block in blocks:
            self._editor.unlink(block)
            self._link(block, before=self.rest)
        return blocks[0]

    def header(self, block: int) -> int:
        """Insert a new block before `block`, and move the arguments of `block` to it."""
        editor = self._editor
        new = self._link(editor.add(BlockNode((), editor.step)), before=block)
        old = editor.change(block)
        editor.change(new).arguments, old.arguments = old.arguments, ()
        for argument in editor.get(new).arguments:
            editor.change(argument).owner = new
        return new

    def end(self, block: int, branch: Draft) -> int:
        """Append a branch to a block, preceded by the drafts that it uses."""
        self._placer.ops([branch], InsertPoint(block, self._editor.get(block).last))
        return self._placer.made[branch]

    def reroute(self, terminator: Op, branch: Draft, notes: DictionaryAttr | None = None) -> None:
        """Replace a terminator with a branch that has its location and these attributes."""
        editor = self._editor
        node = editor.change(slot := self.end(editor.get(terminator.ir_slot).parent, branch))
        node.location = terminator.location
        if notes:
            node.head = node.head._replace(attributes=notes)
        editor.events["replace", terminator.ir_slot] = None
        editor.erase(terminator.ir_slot, slot)

    def finish(self, branch: Draft) -> Op:
        """Replace the op with this branch. The handle that is returned is vacant."""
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
        """Split the op's block after the op, and return both halves.

        The half that is cheaper to move is moved, so lowering a long block takes linear time in
        either direction.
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
        """Compare the costs of moving each half. Moving the first also retargets its edges."""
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
