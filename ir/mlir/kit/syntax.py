"""Parsing and printing a whole op by its assembly format."""

from collections.abc import Mapping

from ...core.trampoline import Task
from ..attributes import Type
from ..ssa.op import Op
from ..text import (
    ParsedArgument as ParsedArgument,
    ParsedOp as ParsedOp,
    Parser as Parser,
    Printer as Printer,
    Use,
)
from .directives import Directive, Group
from .elements import Literal, OpParts, Output, Pending, run_steps
from .errors import Mismatch
from .fields import Arity
from .format import FormatReader
from .relations import as_tuple
from .schema import Schema
from .variables import AllOperands, Items


class Syntax:
    def __init__(self, text: str, schema: Schema, directives: Mapping[str, Directive]) -> None:
        format_ = FormatReader(text, schema, directives)
        self.schema = schema
        self.elements = format_.elements
        self.plan = format_.plan
        self.templated = all(element.templated for element in self.elements)

    def parse(self, p: Parser) -> ParsedOp | Task[ParsedOp]:
        if self.schema.regions.fields:
            return self._parse_with_regions(p)
        parts, start = OpParts(), p.position
        try:
            for element in self.elements:
                element.parse(p, parts)
            return self._assemble(p, parts)
        except Mismatch as problem:
            p.error(f"'{self.schema.name}' op {problem}", start)

    def _parse_with_regions(self, p: Parser) -> Task[ParsedOp]:
        parts, start = OpParts(), p.position
        try:
            for element in self.elements:
                if rest := element.parse(p, parts):
                    yield from rest
            return self._assemble(p, parts)
        except Mismatch as problem:
            p.error(f"'{self.schema.name}' op {problem}", start)

    def _assemble(self, p: Parser, parts: OpParts) -> ParsedOp:
        schema, items, known = self.schema, parts.items, parts.known
        for prop in schema.properties:
            given = parts.attributes.pop(prop.key, known.get(prop.name))
            known[prop.name] = prop.implied if given is None else given
        schema.infer(self.plan, known, items)
        uses: list[Use] = []
        types: list[Type] = []
        for field in schema.operands.fields:
            found, typed = as_tuple(items.get(field.name)), as_tuple(known.get(field.name))
            if len(found) != len(typed):
                raise Mismatch(f"has {len(found)} values for {field}, but {len(typed)} types")
            uses += found
            types += typed
        for body in schema.regions.fields:
            if body.name not in items and body.arity is Arity.ONE:
                items[body.name] = [p.empty_region()]
        return ParsedOp(
            operands=uses,
            operand_types=types,
            types=schema.results.join(known),
            properties=schema.stored(known),
            attributes=parts.attributes,
            regions=schema.regions.join(items),
            successors=schema.successors.join(items),
        )

    def print(self, p: Printer, op: Op) -> Pending:
        out, parts = Output(p), self._take_apart(op)
        return run_steps(element.print(out, parts) for element in self.elements)

    def round_trips(self, op: Op) -> bool:
        """Whether parsing the custom text of a valid op restores the same op."""
        parts = self._take_apart(op)
        if not all(step.is_required for step in self.plan):
            self.schema.infer(self.plan, inferred := dict(parts.known), parts.items)
            if inferred != parts.known:
                return False
        if not op.operands and self._awaits_operand(parts) and op.next and op.next.results:
            return False  # it would take the next op's results for its operands
        return all(element.round_trips(parts) for element in self.elements)

    def _awaits_operand(self, parts: OpParts) -> bool:
        """Whether the text may end at a place where an optional operand could follow."""
        for element in reversed(self.elements):
            if isinstance(element, Literal) or element.present(parts):
                return False
            first = element.first if isinstance(element, Group) else element
            if isinstance(first, AllOperands) or (isinstance(first, Items) and first.sigil == "%"):
                return True
        return False

    def _take_apart(self, op: Op) -> OpParts:
        schema, head, operands = self.schema, op.head, op.operands
        items = schema.operands.split(operands, head)
        if schema.regions.fields or schema.successors.fields:
            items |= schema.regions.split(op.regions, head)
            items |= schema.successors.split(op.successors, head)
        known = schema.known(head, [value.type for value in operands])
        return OpParts(items, known, dict(head.attributes))
