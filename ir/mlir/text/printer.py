"""Writing ops as MLIR text."""

from __future__ import annotations

import builtins
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...core.errors import IRError
from ...core.trampoline import Task, finish
from ..attributes import (
    UNKNOWN_LOCATION,
    Attribute,
    DenseElementsAttr,
    DictionaryAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    Location,
    StringAttr,
    Type,
)
from ..attributes.locations import SourceLocation
from ..attributes.spelling import bare_or_quoted, quote
from ..attributes.types import signature
from ..ssa.op import Op
from ..store import registry
from ..store.nodes import BlockNode, OpNode
from ..store.version import ROOT, Program
from .aliases import Aliases
from .names import Names, linked

if TYPE_CHECKING:
    from ..kit import OpDef
    from ..ssa.structure import Block, Region
    from ..ssa.value import Value

_MARKED_OPERAND = re.compile(r"\0([0-9]+)\0")  # no text that was parsed holds a null character


def to_text(op: Op, *, generic: bool = False, locations: bool = False) -> str:
    """The text of an op. That of the outermost one is a whole file, with aliases and resources.

    If edits have made two names alike, the later gets a suffix. An entry block's label is printed
    only if the block has arguments or is empty. An alias is printed wherever its value occurs.

    With `locations`, implicit terminators are printed, and an op such as `scf.for` is printed in
    generic form if one of its block arguments has a location of its own, for which its custom
    syntax has no room.

    Bytes that are not UTF-8, in another dialect's type or attribute, were read as surrogates.
    Encode the text with `errors="surrogateescape"` to get them back.
    """
    program, whole = op.ir_version, op.ir_slot == ROOT
    node = program.node(op.ir_slot)
    if not isinstance(node, OpNode):
        raise IRError("this op was erased, so it has no text: print its `root`")
    aliases = Aliases(program.preamble.aliases if whole else (), locations)
    printer = Printer(program, op.ir_slot, aliases, generic, locations)
    finish(printer.operation(op.ir_slot, node))
    body = "".join(printer.pieces)
    if not whole:
        return body
    return "\n".join([aliases.definitions(body) + body, *program.preamble.metadata, ""])


class Printer:
    """What an op's custom syntax writes itself with. Methods that give a `str` write nothing."""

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
        """The dialect whose ops may go without their prefix here."""

    def write(self, text: str) -> None:
        self.pieces.append(text)

    def newline(self) -> None:
        self.pieces.append(self._newline)

    def value(self, value: Value) -> str:
        return self._names.value(value.ir_slot)

    def block(self, block: Block) -> str:
        return self._names.label(block.ir_slot)

    def type(self, type: Type) -> str:
        return self._aliases.spell(type)

    def attribute(self, attribute: Attribute, elide_type: bool = False) -> str:
        match attribute if elide_type else None:
            case IntegerAttr(literal=text) | FloatAttr(literal=text):
                return text
            case StringAttr(value):
                return quote(value)
            case DenseElementsAttr(body=body):
                return f"dense<{body}>"
            case ElementsAttr(kind, body):
                return f"{kind}<{body}>"
        return self._aliases.spell(attribute)

    def dictionary(self, mapping: Mapping[str, object]) -> str:
        return self._aliases.join(DictionaryAttr(mapping).parts)

    def symbol(self, name: str) -> str:
        return f"@{bare_or_quoted(name)}"

    def argument(self, value: Value, attrs: Mapping[str, object] | None = None) -> str:
        """`%name: type {attrs} loc(...)`."""
        return self._argument(value.ir_slot, f" {self.dictionary(attrs)}" if attrs else "")

    def region(self, region: Region, arguments: bool = True, terminator: bool = True) -> Task[None]:
        """`{ ... }`; perhaps without the entry block's label, or the terminator that ends it."""
        return self._region(region.ir_slot, arguments, terminator)

    def _argument(self, slot: int, attrs: str = "") -> str:
        node = self._program.node(slot)
        typed = f"{self._names.value(slot)}: {self.type(node.type)}"
        return f"{typed}{attrs}{self._location(node.location or UNKNOWN_LOCATION)}"

    def _location(self, location: Location) -> str:
        return f" {self._aliases.join([location])}" if self.locations else ""

    def _region(self, slot: int, arguments: bool = True, terminator: bool = True) -> Task[None]:
        region = self._program.node(slot)
        blocks = dict(linked(self._program, region.first))
        # Those with names of their own choose first.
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
        """Whether the parser would bring this op back if it were left out."""
        op = self._program.node(slot)
        if op is None or self.locations or op.operands or op.head.attributes:
            return False
        return registry.traits(op.head.name).terminator

    def _operations(self, slot: int, stop: int) -> Task[None]:
        read, names, templates = self._program.node, self._names, self._templates
        write, spelt, newline = self.pieces.append, names.values, self._newline
        while slot != stop:
            op = read(slot)
            like, operands = [op.head, self._dialect, not op.next], []
            for used in op.operands:
                like.append(read(used).type)
                operands.append(spelt.get(used) or names.value(used))
            template = None
            if not op.regions and not op.successors:
                template = templates.get(key := tuple(like)) or self._learn(key, slot, op)
            if template is None:
                write(newline)
                yield self.operation(slot, op)
            elif op.head.types:
                write(f"{newline}{names.results(slot, op)} = {template.format(*operands)}")
            else:
                write(newline + template.format(*operands))
            if template and self.locations:
                write(self._location(op.location))
            slot = op.next

    def _learn(self, key: tuple[Any, ...], slot: int, op: OpNode) -> str | None:
        """The format that gives this op's text from its operands' names, and that of its like."""
        definition = None if self.generic else registry.definition(op.head.name)
        if definition and definition.has_syntax and not definition.templated:
            return None
        if len(set(op.operands)) < len(op.operands):
            return None  # there would be no telling which is which
        names = {used: self._names.value(used) for used in op.operands}
        self._names.values |= {used: f"\0{n}\0" for n, used in enumerate(op.operands)}
        start = len(self.pieces)
        finish(self._body(slot, op))
        text = "".join(self.pieces[start:])
        template = _MARKED_OPERAND.sub(r"{\1}", text.replace("{", "{{").replace("}", "}}"))
        del self.pieces[start:]
        self._names.values |= names
        if "\n" in template:
            return None  # it may depend on the indentation
        self._templates[key] = template
        return template

    def operation(self, slot: int, op: OpNode) -> Task[None]:
        for used in op.operands:
            self._names.value(used)
        # Results are named last, as MLIR defines them: the op's regions may use the same names.
        start = len(self.pieces)
        self.write("")
        yield from self._body(slot, op)
        if op.head.types:
            self.pieces[start] = f"{self._names.results(slot, op)} = "
        self.write(self._location(op.location))

    def _body(self, slot: int, op: OpNode) -> Task[None]:
        """An op's text between its results and its location."""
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
        """The op's definition, if it is to be written in custom syntax."""
        definition = None if self.generic else registry.definition(op.head.name)
        if definition is None or not definition.has_syntax:
            return None
        if op.next and definition.traits.terminator:
            return None  # a bare `return` would take the next op's results for its operands
        # Only functions' syntax has room for the locations of entry arguments.
        if self.locations and not definition.traits.symbol and self._has_placed_arguments(op):
            return None
        return definition if definition.printable(Op(self._program, slot)) else None

    def _has_placed_arguments(self, op: OpNode) -> bool:
        """Whether an entry argument has a location that was given, and is not the op's own."""
        read = self._program.node
        entries = filter(None, (read(read(region).first) for region in op.regions))
        places = (read(slot).location for entry in entries for slot in entry.arguments)
        return any(
            not isinstance(place, SourceLocation | None)
            and place not in (UNKNOWN_LOCATION, op.location)
            for place in places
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
