"""Printing one version of an MLIR program as lines, one op or block at a time.

Dialect prefixes and terminators are never elided, so an op prints the same wherever it is moved.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ...ir.core.trampoline import Task, finish
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store import registry
from ...ir.mlir.store.nodes import BlockNode, OpNode, RegionNode
from ...ir.mlir.store.operands import WIDE
from ...ir.mlir.store.traverse import members, replacement
from ...ir.mlir.store.version import ROOT, Program
from ...ir.mlir.text.aliases import Aliases
from ...ir.mlir.text.names import linked
from ...ir.mlir.text.printer import Printer
from .escapes import unescape
from .hunks import Key, Line, common_prefix
from .long_lines import LongLine, marked
from .names import Nesting, StableNames
from .outline import LayoutReads

if TYPE_CHECKING:
    from ...ir.mlir.kit import OpDef

_MAX_TEMPLATES = 4096


class RegionStart(NamedTuple):
    """The line of an op's text on which a region opens, and whether it prints its arguments."""

    line: int
    shows_arguments: bool


class Layout(NamedTuple):
    """An op's own lines, and the regions between them."""

    lines: list[Line]
    regions: dict[int, RegionStart]


class Memos(NamedTuple):
    """What the listings of a run share, for as long as the file's aliases stay the same."""

    aliases: Aliases
    templates: dict[tuple[Any, ...], str]
    long: dict[int, LongLine]
    """The lines of wide ops. All their names and types are still right in the latest version."""


class _OpPrinter(Printer):
    """Prints one op with empty regions, and records where each region opens."""

    _names: StableNames

    def __init__(self, program: Program, names: StableNames, memos: Memos) -> None:
        super().__init__(program, ROOT, memos.aliases, generic=False, locations=False)
        self._names = names
        self._templates = memos.templates
        self._long = memos.long
        self._openings: dict[int, RegionStart] = {}

    def header(self, program: Program, block: int) -> str:
        self._program = program
        return unescape(self.block_header(block, program.node(block)))

    def lay_out(self, program: Program, slot: int, depth: int) -> Layout:
        self._program, op = program, program.content(slot)
        if not op.regions and not op.successors:
            one_line = self._long_line if len(op.operands) > WIDE else self._short_line
            if text := one_line(slot, op):
                return Layout([Line(slot, depth, text)], {})
        try:
            self._print(slot, op, generic=False)
            is_complete = all(r in self._openings or self._can_omit(op, r) for r in op.regions)
        except Exception:  # custom syntax may assume a valid op, but a rule may be part-way done
            is_complete = False
        if not is_complete:
            self._print(slot, op, generic=True)
        texts = unescape("".join(self.pieces)).split("\n")
        # The last line's key is the slot, so lines can be inserted after an op without printing it.
        keys: list[Key] = [*(f"{slot}.{n}" for n in range(len(texts) - 1)), slot]
        return Layout([Line(k, depth, text) for k, text in zip(keys, texts)], self._openings)

    def _short_line(self, slot: int, op: OpNode) -> str | None:
        if len(self._templates) > _MAX_TEMPLATES:
            self._templates.clear()
        self.generic, self._dialect = False, "builtin"
        try:
            text = self._by_template(slot, op)
        except Exception:  # as in `lay_out`
            return None
        return text and unescape(text)

    def _long_line(self, slot: int, op: OpNode) -> str | None:
        definition, names = registry.definition(op.head.name), self._names
        if definition and definition.has_syntax and not definition.templated:
            return None
        line = self._long.pop(slot, None)
        if line is None or not line.follow(op, self._program, names):
            real = {value: names.value(value) for value in op.operands}
            names.values |= {value: marked(value) for value in real}
            self.pieces, self.generic, self._dialect = [], False, "builtin"
            try:
                finish(self._body(slot, op))
            except Exception:  # as in `lay_out`
                return None
            finally:
                names.values |= real
            line = LongLine(op, unescape("".join(self.pieces)), self._program, names)
        self._long[slot] = line
        return f"{names.results(slot, op)} = {line}" if op.head.types else str(line)

    def _can_omit(self, op: OpNode, region: int) -> bool:
        """Syntax may imply a body, as `linalg.matmul` does. `Listing.shown` relies on this test."""
        node = self._program.node
        ops = [node(each) for block in members(node, region) for each in members(node, block)]
        is_flat = not any(each.regions for each in ops)
        return not node(region).first or (is_flat and not registry.traits(op.head.name).isolated)

    def _print(self, slot: int, op: OpNode, generic: bool) -> None:
        self.pieces, self._openings, self.generic, self._dialect = [], {}, generic, "builtin"
        finish(self.operation(slot, op))

    def _region(self, slot: int, arguments: bool = True, terminator: bool = True) -> Task[None]:
        self._openings[slot] = RegionStart("".join(self.pieces).count("\n"), arguments)
        self.write("{\n}")
        yield from ()

    def _syntax(self, slot: int, op: OpNode) -> type[OpDef] | None:
        definition = None if self.generic else registry.definition(op.head.name)
        if definition and definition.has_syntax and definition.printable(Op(self._program, slot)):
            return definition
        return None


class Listing:
    """The text of one version. Ops are printed on demand."""

    def __init__(
        self, program: Program, names: StableNames, memos: Memos, nesting: Nesting
    ) -> None:
        self.program = program
        self.names = names
        self._printer = _OpPrinter(program, names, memos)
        self._layouts: dict[int, Layout] = {}
        self._lasting: dict[int, Layout] = {}
        """Layouts that outlast `advance`. Each is right while `_reads` has its op as a miss."""
        self._reads = LayoutReads(program)
        self._depths = nesting.depths

    def advance(self, program: Program, touched: set[int]) -> None:
        """Become the text of a later version, in which nothing has moved or been renamed."""
        self.names.advance(program)
        self._reads.advance(program, touched)
        self._layouts.clear()
        self.program = program

    def has(self, slot: int) -> bool:
        """Whether an op, a block or a region is in this slot."""
        return slot < self.program.size and isinstance(
            self.program.node(slot), OpNode | BlockNode | RegionNode
        )

    def shown(self, slot: int) -> int:
        """An op or a block itself, or the op around it if that op's syntax leaves it out."""
        node = self.program.node
        block = node(slot).parent if type(node(slot)) is OpNode else slot
        owner: int = block and node(region := node(block).parent).parent
        if not owner or registry.traits(node(owner).head.name).isolated:
            return slot
        return slot if region in self.layout(owner).regions else owner

    def listing(self) -> list[Line]:
        node, lines = self.program.node, []
        root = replacement(node, ROOT)
        pending: list[Line | int] = [root] if self.has(root) else []
        while pending:
            item = pending.pop()
            if isinstance(item, Line):
                lines.append(item)
            else:
                pending += reversed(list(self._parts(item)))
        return lines

    def _parts(self, slot: int) -> Iterator[Line | int]:
        """The lines of an op and of its blocks, and between them the slots of the ops inside."""
        layout = self.layout(slot)
        regions = {opening.line: region for region, opening in layout.regions.items()}
        for number, line in enumerate(layout.lines):
            yield line
            if number in regions:
                for each, block in linked(self.program, self.program.node(regions[number]).first):
                    yield from self.lines(each)
                    yield from (op for op, _ in linked(self.program, block.first))

    def layout(self, op: int) -> Layout:
        if op in self._reads.misses:
            return self._lasting[op]
        if op not in self._layouts:
            depth = self._depth(self.program.node(op).parent)
            self._layouts[op] = self._printer.lay_out(self.program, op, depth)
        return self._layouts[op]

    def lasting_layout(self, op: int) -> Layout:
        """`layout`, which after `advance` is made again only if something that it read changed."""
        if op not in self._reads.misses:
            depth = self._depth(self.program.node(op).parent)
            self._lasting[op] = self._printer.lay_out(self._reads.view(op), op, depth)
            self._reads.misses.add(op)
        return self._lasting[op]

    def lines(self, slot: int) -> list[Line]:
        """An op's own lines, or a block's label if it needs one."""
        node = self.program.node(slot)
        if type(node) is OpNode:
            return self.layout(slot).lines
        if self._has_label(node):
            return [Line(slot, self._depth(slot) - 1, self._printer.header(self.program, slot))]
        return []

    def _has_label(self, block: BlockNode) -> bool:
        if block.previous:
            return True
        return bool(block.arguments) and self._opening(block.parent)[1].shows_arguments

    def key_above(self, slot: int, number: int) -> Key | None:
        """The key of the line above `lines(slot)[number]`."""
        node = self.program.node(slot)
        if type(node) is BlockNode:
            return self._end_of(node.previous) if node.previous else self._start_of(node.parent)
        if not number:
            return node.previous or (self.head_of(node.parent) if node.parent else None)
        layout = self.layout(slot)
        for region, opening in layout.regions.items():
            if opening.line == number - 1 and (last := self.program.node(region).last):
                return self._end_of(last)
        return layout.lines[number - 1].key

    def positions(self, lines: list[tuple[int, int]]) -> list[list[int]]:
        """For each `(slot, number)`, a key that sorts `lines(slot)[number]` among the others."""
        node = self.program.node
        paths = [[slot] for slot, _ in lines]
        for path in paths:
            while parent := node(path[-1]).parent:
                path.append(parent)
            path.reverse()
        # Placing a region means printing its op, so those around all the lines are left out.
        shared = min(common_prefix(paths[0], path) for path in paths)

        def rank(slot: int) -> int:
            is_region = type(node(slot)) is RegionNode
            return 2 * self._opening(slot)[1].line + 1 if is_region else int(node(slot).order)

        return [
            [*map(rank, path[shared:]), *[2 * number] * (type(node(slot)) is OpNode)]
            for path, (slot, number) in zip(paths, lines)
        ]

    def _opening(self, region: int) -> tuple[Layout, RegionStart]:
        owner = self.program.node(region).parent
        layout = self._layouts.get(owner) or self.lasting_layout(owner)
        return layout, layout.regions[region]

    def _start_of(self, region: int) -> Key:
        layout, opening = self._opening(region)
        return layout.lines[opening.line].key

    def head_of(self, block: int) -> Key:
        node = self.program.node(block)
        return block if self._has_label(node) else self._start_of(node.parent)

    def _end_of(self, block: int) -> Key:
        return self.program.node(block).last or self.head_of(block)

    def _depth(self, block: int) -> int:
        """The nesting depth of a block's ops."""
        node, climbed = self.program.node, []
        while block not in self._depths:
            climbed.append(block)
            block = node(node(node(block).parent).parent).parent
        depth = self._depths[block]
        for block in reversed(climbed):
            self._depths[block] = depth = depth + 1
        return depth
