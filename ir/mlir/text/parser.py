"""The grammar of ops, blocks and regions."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.trampoline import Task
from ..attributes import Attribute, DictionaryAttr, FunctionType, Type
from ..attributes.locations import SourceLocation
from ..attributes.regexes import regex
from ..attributes.source import Source
from ..store import registry
from ..store.nodes import Head
from .asm_parser import AsmParser
from .assembly import MODULE, Assembly
from .decoding import conversion_hint
from .errors import MAX_NESTING, clipped
from .line_cache import LineCache
from .parsed import ParsedArgument, ParsedOp
from .scanner import NAME

if TYPE_CHECKING:
    from ..kit import OpDef
    from ..ssa.drafts import BlockDraft

_LABEL = regex(rf"\^({NAME})")

_NOT_IN_MLIR_OPT = ("chlo.", "sdy.", "stablehlo.")
"""The built-in dialects that a tool may be able to read only in generic syntax."""


class Parser(AsmParser):
    """Parses ops, blocks and regions. An op's custom `parse` method receives one."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.assembly = Assembly(self)
        self._line_cache = LineCache(self, self.assembly)
        self._heads: dict[Head, Head] = {}
        self._open_ops: list[tuple[str, int]] = []
        """The name and offset of each op that is being parsed, outermost first."""
        self._dialect: str | None = "builtin"
        """The default dialect here, whose ops may omit their prefix."""
        self._were_generic: set[bool] = set()
        """The forms in which ops of those dialects have been read."""

    @property
    def generic_prefixes(self) -> tuple[str, ...]:
        """The ops to print in generic syntax, so that whatever reads this text reads ours."""
        return _NOT_IN_MLIR_OPT if self._were_generic == {True} else ()

    def successor(self) -> int:
        """Parse a block reference, `^name`, for `ParsedOp.successors`."""
        label = self.match(_LABEL) or self.expected("a block such as '^name'")
        return self.assembly.successor(label[1], label.start())

    def empty_region(self) -> int:
        """Create a region without blocks, for a region that the text omits."""
        return self.assembly.region()

    def implied_region(self, block: BlockDraft, at: int) -> int:
        """Create a region that the text implies, located at the offset `at`.

        `block` must list all its ops. They have no regions, and use only the block's own values.
        """
        assembly, location = self.assembly, SourceLocation(self.source, at)
        region = assembly.open_region(False)
        assembly.start_block()
        slots: dict[object, int] = {}
        for index, argument in enumerate(block.arguments):
            slots[argument] = assembly.add_argument(argument.type, index, location)
        assembly.nodes[assembly.scope.block].arguments = tuple(slots.values())
        for op in block.ops:
            slots[op] = assembly.add_op(op.head, tuple(slots[v] for v in op.operands), location)
        assembly.close_region()
        return region

    def region(
        self,
        arguments: Sequence[ParsedArgument] | None = None,
        terminator: str | None = None,
        *,
        block: bool = False,
        forward: bool = False,
    ) -> Task[int]:
        """Parse `{ ... }` for `ParsedOp.regions`. Call it as `region = yield p.region()`.

        `arguments` are those of the entry block, if they were declared before the region. An op
        called `terminator` is appended unless the region already ends in a terminator. With either
        of these, or with `block`, even `{}` gets a block. With `forward`, an appended terminator
        takes the results of the last op.
        """
        assembly, outer = self.assembly, self._dialect
        owner, owner_at = self._open_ops[-1]
        if len(self._open_ops) - (self._open_ops[0][0] == MODULE) > MAX_NESTING:
            self.error(f"regions may nest only {MAX_NESTING:,} deep")
        self.expect("{")
        definition = registry.definition(owner)
        self._dialect = definition.default_dialect if definition else None
        region = assembly.open_region(registry.traits(owner).isolated)
        if arguments and self.peek("^"):
            self.error("a block whose arguments are declared before its region has no label")
        if not self.peek("^") and (arguments or terminator or block or not self.peek("}")):
            assembly.start_block()
            assembly.add_arguments(arguments or ())
        while True:
            self._line_cache.replay(self._dialect)
            if self.accept("}"):
                break
            if self.peek("^"):
                self._label()
            elif self.at_end:
                self.expected(f"'}}' to close the region of {clipped(owner)}")
            else:
                yield self._operation()
        if terminator:
            self._ensure_terminator(terminator, owner_at, forward)
        assembly.close_region()
        self._dialect = outer
        return region

    def _label(self) -> None:
        label = self.match(_LABEL) or self.expected("a block's name")
        self.assembly.start_block(label[1], label.start())
        if self.peek("("):
            self.assembly.add_arguments(self.separated(self._block_argument, "(", ")"))
        self.expect(":")

    def _block_argument(self) -> ParsedArgument:
        argument = self.argument()
        if argument.attributes:
            self.error("a block's argument cannot have attributes", argument.at)
        return argument

    def _ensure_terminator(self, terminator: str, at: int, forward: bool) -> None:
        nodes = self.assembly.nodes
        last = nodes[slot := nodes[self.assembly.scope.block].last]
        if last is None or not registry.traits(last.head.name).terminator:
            head = self._head(terminator, ParsedOp())
            known, regions = registry.definition(terminator), []
            for _ in known.ir_schema.regions.singles if known else ():
                regions.append(self.assembly.open_region(False))
                self.assembly.start_block()
                self.assembly.close_region()
            taken = tuple(range(slot, slot + len(last.head.types))) if forward and last else ()
            self.assembly.add_op(head, taken, SourceLocation(self.source, at), tuple(regions))

    def operations(self) -> Task[None]:
        """Parse at least one op."""
        start = self.position
        self._line_cache.replay(self._dialect)
        if self.position == start:
            yield from self._operation()

    def _operation(self) -> Task[None]:
        start = self.position
        results = self._results()
        at, generic = self.position, self.peek('"')
        definition = None if generic else self._custom_name()
        name = self.string() if definition is None else definition[0]
        if not name or "\0" in name:
            self.error("an op's name cannot be empty or hold a null character", at)
        if name.startswith(_NOT_IN_MLIR_OPT):
            self._were_generic.add(generic)
        self._open_ops.append((name, at))
        syntax = self._generic() if definition is None else definition[1].parse(self)
        op = syntax if isinstance(syntax, ParsedOp) else (yield from syntax)
        self._open_ops.pop()
        if len(op.operands) != len(op.operand_types):
            self.error(f"{len(op.operands)} operands, but {len(op.operand_types)} types", at)
        head, end, location = self._head(name, op), self.position, self.trailing_location(at)
        slot = self.assembly.add_op(head, (), location, tuple(op.regions), tuple(op.successors))
        self.assembly.set_operands(slot, op.operands, op.operand_types)
        self._name_results(results, slot, len(head.types))
        if not (op.regions or op.successors) and (definition is None or definition[1].templated):
            self._line_cache.learn(self._dialect, start, at, end, head, op)

    def _results(self) -> list[tuple[str, int, int]]:
        """Parse the names before the `=`. Returns each name, its offset and its result count."""

        def group() -> tuple[str, int, int]:
            at, name = self.position, self.value_name()
            count = self.bounded_integer(1, 1 << 32, "the count") if self.accept(":") else 1
            return name, at, count

        if not self.peek("%"):
            return []
        groups = self.separated(group)
        self.expect("=")
        return groups

    def _name_results(self, groups: list[tuple[str, int, int]], slot: int, results: int) -> None:
        named = sum(count for _, _, count in groups)
        if groups and named != results:
            self.error(f"the op has {results} results, but {named} are named", groups[0][1])
        for name, at, count in groups:
            self.assembly.define(name, slot, at, count)
            slot += count

    def _custom_name(self) -> tuple[str, builtins.type[OpDef]]:
        at, word = self.position, self.optional_keyword() or self.expected("an op")
        for name in [word] if "." in word else [f"{self._dialect}.{word}", f"builtin.{word}"]:
            definition = registry.definition(name)
            if definition is not None and definition.has_syntax:
                return name, definition
        hint = conversion_hint(self.source.name)
        self.error(f"the custom syntax of op {clipped(word)} is unknown; {hint}", at)

    def _generic(self) -> Task[ParsedOp]:
        op = ParsedOp(self.separated(self.operand, "(", ")"))
        if self.accept("["):
            op.successors = self.separated(self.successor)
            self.expect("]")
        if self.accept("<"):
            op.properties = (
                DictionaryAttr(self.dictionary()) if self.peek("{") else self.attribute()
            )
            self.expect(">")
        if self.accept("("):
            op.regions = regions = [(yield from self.region())]
            while self.accept(","):
                regions.append((yield from self.region()))
            self.expect(")")
        op.attributes = self.dictionary()
        self.expect(":")
        op.operand_types, op.types = self._signature()
        return op

    def _signature(self) -> tuple[Sequence[Type], Sequence[Type]]:
        if self.peek("("):
            inputs = self.separated(self.type, "(", ")")
            return inputs, self.arrow_types() if self.peek("->") else self.expected("'->'")
        at, aliased = self.position, self.type()
        if not isinstance(aliased, FunctionType):
            self.error("expected a function type", at)
        return aliased.inputs, aliased.results

    def _head(self, name: str, op: ParsedOp) -> Head:
        properties = op.properties
        if not isinstance(properties, Attribute):
            properties = DictionaryAttr(properties) if properties else None
        written = Head(name, tuple(op.types), properties, DictionaryAttr(op.attributes))
        head = self._heads.get(written)
        if head is None:
            definition = registry.definition(name)
            head = definition.normalize(written) if definition else written
            head = self._heads[written] = self._heads.setdefault(head, head)
        return head
