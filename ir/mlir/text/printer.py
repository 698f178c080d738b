"""Printing ops as MLIR text."""

from __future__ import annotations

import builtins
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...core.errors import IRError
from ...core.trampoline import Task, finish
from ..attributes import Attribute, DictionaryAttr, FloatAttr, IntegerAttr, StringAttr, Type
from ..attributes.dense import DenseElementsAttr, ElementsAttr
from ..attributes.escaping import bare_or_quoted, quote
from ..attributes.locations import UNKNOWN_LOCATION, Location, SourceLocation
from ..attributes.types import signature
from ..ssa.op import Op
from ..ssa.structure import Block, Region
from ..ssa.value import Value
from ..store import registry
from ..store.nodes import BlockNode, OpNode
from ..store.version import ROOT, Program
from .aliases import Aliases
from .names import Names, linked
from .numbers import number_of

if TYPE_CHECKING:
    from ..kit import OpDef

_MARKED_OPERAND = re.compile(r"\0([0-9]+)\0")  # parsed text never has a null character
_MAX_TEMPLATE = 10_000
"""A longer text, such as that of a large constant, is printed faster without a template."""


def to_text(op: Op, *, generic: bool = False, locations: bool = False, local: bool = False) -> str:
    """Print an op as MLIR text. The root prints as a whole file, with aliases and resources.

    If edits have given two values one name, the later one gets a suffix. An entry block's label is
    printed only if the block has arguments or is empty. An alias is used wherever its value occurs,
    and is omitted if nothing uses it.

    `generic` selects the generic form for every op. With `locations`, implicit terminators are
    printed, and an op such as `scf.for` is printed in generic form if a block argument has its own
    location, which its custom syntax cannot show. With `local`, the root prints like any other op,
    without aliases or resources. StableHLO stays in generic form if it was all read in that form.

    Non-UTF-8 bytes in an opaque type or attribute are represented by surrogates. Encode the text
    with `errors="surrogateescape"` to restore them.
    """
    program, whole = op.ir_version, op.ir_slot == ROOT and not local
    node = program.node(op.ir_slot)
    if not isinstance(node, OpNode):
        raise IRError("this op was erased, so it has no text: print its `root`")
    aliases = Aliases(program.preamble.aliases if whole else (), locations)
    printer = Printer(program, op.ir_slot, aliases, generic, locations)
    finish(printer.operation(op.ir_slot, node))
    if not whole:
        return "".join(printer.pieces)
    printer.write("\n")
    text = "".join(printer.pieces)
    text = aliases.definitions(text) + text
    if not program.preamble.metadata.ranges:
        return text
    from .resources import printed_sections

    return "".join([text, *printed_sections(program.preamble, text)])


class Printer:
    """Prints ops. An op's custom `print` method receives one.

    `write`, `newline` and `region` produce output. Other methods return text for `write`.
    """

    def __init__(
        self, program: Program, root: int, aliases: Aliases, generic: bool, locations: bool
    ) -> None:
        self.generic = generic
        self.locations = locations
        self.pieces: list[str] = []
        self._program = program
        self._aliases = aliases
        self._names = Names(program, root)
        self._templates: dict[tuple[Any, ...], str] = {}
        self._newline = "\n"
        self._dialect: str | None = "builtin"
        """The default dialect here, whose ops omit their prefix."""

    def write(self, text: str) -> None:
        """Append text to the output."""
        self.pieces.append(text)

    def newline(self) -> None:
        """Start a new line at the current indentation."""
        self.pieces.append(self._newline)

    def value(self, value: Value) -> str:
        """The value's name, with its `%`."""
        return self._names.value(value.ir_slot)

    def share_name(self, argument: Value, model: Value) -> None:
        """Call `argument` as `model`, a later region's argument, if one text declares both."""
        self._names.values[argument.ir_slot] = self.value(model)

    def block(self, block: Block) -> str:
        """The block's label, with its `^`."""
        return self._names.label(block.ir_slot)

    def type(self, type: Type) -> str:
        """The type's text, using the file's aliases."""
        return self._aliases.format(type)

    def attribute(self, attribute: Attribute, elide_type: bool = False) -> str:
        """The attribute's text. With `elide_type`, a literal has no `: type` suffix."""
        match attribute if elide_type else None:
            case IntegerAttr(literal=text) | FloatAttr(literal=text):
                return text
            case StringAttr(value):
                return quote(value)
            case DenseElementsAttr(body=body):
                return f"dense<{body}>"
            case ElementsAttr(kind, body):
                return f"{kind}<{body}>"
        return self._aliases.format(attribute)

    def dictionary(self, mapping: Mapping[str, object]) -> str:
        """The text `{key = value, ...}`."""
        return self._aliases.join(DictionaryAttr(mapping).parts)

    def symbol(self, name: str) -> str:
        """The text `@name`, with quotes if the name needs them."""
        return f"@{bare_or_quoted(name)}"

    def argument(self, value: Value, attrs: Mapping[str, object] | None = None) -> str:
        """The text `%name: type {attrs} loc(...)` that declares a block argument."""
        return self._argument(value.ir_slot, f" {self.dictionary(attrs)}" if attrs else "")

    def region(self, region: Region, arguments: bool = True, terminator: bool = True) -> Task[None]:
        """A task to yield that prints `{ ... }`. The entry label and terminator can be omitted."""
        return self._region(region.ir_slot, arguments, terminator)

    def _argument(self, slot: int, attrs: str = "") -> str:
        node = self._program.content(slot)
        typed = f"{self._names.value(slot)}: {self.type(node.type)}"
        return f"{typed}{attrs}{self._location(node.location or UNKNOWN_LOCATION)}"

    def _location(self, location: Location) -> str:
        return f" {self._aliases.join([location])}" if self.locations else ""

    def _region(self, slot: int, arguments: bool = True, terminator: bool = True) -> Task[None]:
        region = self._program.node(slot)
        blocks = dict(linked(self._program, region.first))
        if len(blocks) > 1:  # Those that already have a name get first choice of labels.
            for each in sorted(blocks, key=lambda each: blocks[each].name is None):
                self._names.label(each)
        outer = self._newline
        self.write("{")
        for each, block in blocks.items():
            if block.previous or (arguments and (block.arguments or not block.first)):
                self.write(f"{outer}{self.block_header(each, block)}")
            implied = not terminator and not block.next and self._is_implied(block.last)
            self._newline = f"{outer}  "
            yield from self._operations(block.first, block.last if implied else 0)
        for each in blocks:
            self._names.release(each)
        self._newline = outer
        self.write(f"{outer}}}")

    def block_header(self, slot: int, block: BlockNode) -> str:
        arguments = ", ".join(map(self._argument, block.arguments))
        return self._names.label(slot) + (f"({arguments}):" if arguments else ":")

    def _is_implied(self, slot: int) -> bool:
        """Whether the parser would restore this op if it were omitted."""
        op = self._program.node(slot)
        if op is None or self.locations or op.operands or op.head.attributes:
            return False
        return registry.traits(op.head.name).terminator

    def _operations(self, slot: int, stop: int) -> Task[None]:
        read, write, newline = self._program.node, self.pieces.append, self._newline
        while slot != stop:
            op = read(slot)
            if line := self._by_template(slot, op):
                write(newline + line)
                if self.locations:
                    write(self._location(op.location))
            else:
                write(newline)
                yield self.operation(slot, op)
            slot = op.next

    def _by_template(self, slot: int, op: OpNode) -> str | None:
        """The text of an op without its location, if a template can print it."""
        read, names = self._program.node, self._names
        parts: list[object] = [op.head, self._dialect, not op.next]
        operands = []
        for used in op.operands:
            node = read(used)
            parts.append(node.head.types[0] if type(node) is OpNode else node.type)
            operands.append(names.values.get(used) or names.value(used))
        if op.regions or op.successors:
            return None
        if not operands and op.next:  # see `Syntax.round_trips`
            parts.append(not read(op.next).head.types)
        template = self._templates.get(key := tuple(parts)) or self._learn(key, slot, op)
        if template and op.head.types:
            return f"{names.results(slot, op)} = {template.format(*operands)}"
        return template and template.format(*operands)

    def _learn(self, key: tuple[Any, ...], slot: int, op: OpNode) -> str | None:
        """Build and cache a format string that prints all ops with this key from operand names."""
        if number := number_of(op.head):
            kind, literal = (*op.head[:2], number.type, *key[1:]), self._aliases.format(number)
            if like := self._templates.get(kind):  # another constant's, without its number
                return self._templates.setdefault(key, like.replace("\0", literal))
        definition = None if self.generic else registry.definition(op.head.name)
        if definition and definition.has_syntax and not definition.templated:
            return None
        if len(set(op.operands)) < len(op.operands):
            return None  # the placeholders of repeated operands would be ambiguous
        names = {used: self._names.value(used) for used in op.operands}
        self._names.values |= {used: f"\0{n}\0" for n, used in enumerate(op.operands)}
        start = len(self.pieces)
        try:
            finish(self._body(slot, op))
        finally:
            self._names.values |= names
        pieces = self.pieces[start:]
        del self.pieces[start:]
        if sum(map(len, pieces)) > _MAX_TEMPLATE or "\n" in (text := "".join(pieces)):
            return None  # Text with a line break may depend on the indentation.
        template = _MARKED_OPERAND.sub(r"{\1}", text.replace("{", "{{").replace("}", "}}"))
        self._templates[key] = template
        if number and template.count(literal) == 1:
            self._templates[kind] = template.replace(literal, "\0")
        return template

    def operation(self, slot: int, op: OpNode) -> Task[None]:
        for used in op.operands:
            self._names.value(used)
        # Name the results last, as MLIR does, since the op's regions may reuse their names.
        start = len(self.pieces)
        self.write("")
        yield from self._body(slot, op)
        if op.head.types:
            self.pieces[start] = f"{self._names.results(slot, op)} = "
        self.write(self._location(op.location))

    def _body(self, slot: int, op: OpNode) -> Task[None]:
        """Print the part of an op between its results and its location."""
        outer, definition = self._dialect, self._syntax(slot, op)
        self._dialect = definition.default_dialect if definition else None
        if definition is None:
            yield from self._generic(op)
        else:
            dialect, _, short = op.head.name.partition(".")
            self.write(short if dialect == outer and "." not in short else op.head.name)
            yield from definition.print(self, Op(self._program, slot)) or ()
        self._dialect = outer

    def _syntax(self, slot: int, op: OpNode) -> builtins.type[OpDef] | None:
        """The op's definition, or None if the op must be printed in generic form."""
        definition = None if self.generic else registry.definition(op.head.name)
        if definition is None or not definition.has_syntax:
            return None
        is_built_in = definition.__module__.startswith("stratagem.")
        if is_built_in and op.head.name.startswith(self._program.preamble.generic):
            return None
        if op.next and definition.traits.terminator:
            return None  # a bare `return` would take the next op's results for its operands
        # Only the custom syntax of functions can show the locations of entry arguments.
        if self.locations and not definition.traits.symbol and self._has_located_arguments(op):
            return None
        return definition if definition.printable(Op(self._program, slot)) else None

    def _has_located_arguments(self, op: OpNode) -> bool:
        """Whether an entry argument has an explicit location that differs from the op's."""
        read = self._program.node
        entries = filter(None, (read(read(region).first) for region in op.regions))
        found = (read(slot).location for entry in entries for slot in entry.arguments)
        return any(
            not isinstance(location, SourceLocation | None)
            and location not in (UNKNOWN_LOCATION, op.location)
            for location in found
        )

    def _generic(self, op: OpNode) -> Task[None]:
        name, types, properties, attributes = op.head
        self.write(f"{quote(name)}({', '.join(map(self._names.value, op.operands))})")
        if op.successors:
            self.write(f"[{', '.join(map(self._names.label, op.successors))}]")
        if properties is not None:
            self.write(f" <{self._aliases.join(properties.parts)}>")
        for position, region in enumerate(op.regions):
            self.write(", " if position else " (")
            yield from self._region(region)
        if op.regions:
            self.write(")")
        if attributes:
            self.write(f" {self.dictionary(attributes)}")
        inputs = [self._program.node(used).type for used in op.operands]
        self.write(f" : {self._aliases.join(signature(inputs, types))}")
