"""The format elements that show a field: `$field`, `type(...)` and `functional-type(...)`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.trampoline import Task
from ..attributes import FunctionType, OpaqueType, Type
from ..attributes.types import DECLARED
from ..text import Parser, Use
from .bodies import parse_region, print_region, region_fits
from .elements import Element, OpParts, Output, Pending
from .errors import Mismatch
from .fields import Arity, OperandField, Property, RegionField, Span, Typed
from .layout import Layout
from .relations import as_tuple


class Variable(Element):
    """An element that has a value, and so can be an argument of a custom directive."""

    def get(self, parts: OpParts) -> Any:
        raise NotImplementedError

    def put(self, parts: OpParts, value: Any) -> None:
        raise NotImplementedError

    def present(self, parts: OpParts) -> bool:
        return bool(as_tuple(self.get(parts)))


class PropertyValue(Variable):
    def __init__(self, field: Property[Any], qualified: bool, is_optional: bool = False) -> None:
        """A value that `is_optional` may be left out, though it is in no optional group."""
        self.field, self.is_optional = field, is_optional
        self.fields = (field,)
        self.qualified = qualified and field.kind.abbreviated
        self.can_peek = self.qualified or bool(field.kind.openers or field.kind.starts)

    def get(self, parts: OpParts) -> Any:
        return parts.known.get(self.field.name)

    def put(self, parts: OpParts, value: Any) -> None:
        parts.known[self.field.name] = value

    def present(self, parts: OpParts) -> bool:
        return bool(self.get(parts) != self.field.implied)

    def is_next(self, p: Parser) -> bool:
        return p.peek("#") if self.qualified else self.field.kind.is_next(p)

    def parse(self, p: Parser, parts: OpParts) -> None:
        if not self.is_optional or self.is_next(p):
            self.put(parts, self.field.kind.parse(p))

    def round_trips(self, parts: OpParts) -> bool:
        # A dictionary that is left out could be confused with the attributes.
        return self.get(parts) is not None or (
            self.is_optional and "{" not in self.field.kind.openers
        )

    def print(self, out: Output, parts: OpParts) -> None:
        if (value := self.get(parts)) is None:
            return
        if text := str(value) if self.qualified else self.field.kind.format(out.p, value):
            out.word(text)


class Items(Variable):
    """The operands or successors of one field."""

    can_peek = True

    def __init__(self, field: Span[Any, Any]) -> None:
        self.field = field
        self.fields = (field,)
        self.sigil = {"operand": "%", "successor": "^", "region": "{"}[field.noun]
        self.templated = self.sigil == "%"

    def get(self, parts: OpParts) -> Any:
        return parts.items.get(self.field.name)

    def put(self, parts: OpParts, value: Any) -> None:
        parts.items[self.field.name] = [value] if isinstance(value, Use) else value

    def is_next(self, p: Parser) -> bool:
        return p.peek(self.sigil)

    def parse(self, p: Parser, parts: OpParts) -> Pending:
        one = p.operand if self.sigil == "%" else p.successor
        if self.field.arity is Arity.ONE:
            parts.items[self.field.name] = [one()]
        elif self.is_next(p):
            items = parts.items[self.field.name] = [one()]
            while self.field.arity is Arity.MANY and p.accept(","):
                items.append(one())
        return None

    def print(self, out: Output, parts: OpParts) -> Pending:
        show: Any = out.p.value if self.sigil == "%" else out.p.block
        if items := as_tuple(self.get(parts)):
            out.word(", ".join(map(show, items)))
        return None


class Text(Variable):
    """A string in the format, which is passed to a custom directive."""

    def __init__(self, text: str) -> None:
        self.text = text

    def get(self, parts: OpParts) -> str:
        return self.text


class AllOperands(Element):
    """`operands`: the values of every operand field, as one list."""

    can_peek = True

    def __init__(self, layout: Layout[Any]) -> None:
        self.layout, self.fields = layout, layout.fields

    def is_next(self, p: Parser) -> bool:
        return p.peek("%")

    def present(self, parts: OpParts) -> bool:
        return bool(self.layout.join(parts.items))

    def parse(self, p: Parser, parts: OpParts) -> None:
        # Each is wrapped in a list, since a `Use` is itself a tuple.
        found = self.layout.split([[use] for use in p.operands()], None)
        for field in self.fields:
            wrapped = found[field.name] if field.arity is Arity.MANY else [found[field.name] or []]
            parts.items[field.name] = [use for each in wrapped for use in each]

    def print(self, out: Output, parts: OpParts) -> None:
        if values := self.layout.join(parts.items):
            out.word(", ".join(map(out.p.value, values)))


class Regions(Items):
    field: RegionField[Any, Any]

    def present(self, parts: OpParts) -> bool:
        regions = as_tuple(self.get(parts))
        return bool(regions if self.field.arity is Arity.MANY else regions[0].blocks)

    def round_trips(self, parts: OpParts) -> bool:
        return all(region_fits(self.field, region) for region in as_tuple(self.get(parts)))

    def parse(self, p: Parser, parts: OpParts) -> Task[None]:
        regions = parts.items[self.field.name] = []
        more = self.field.arity is Arity.ONE or self.is_next(p)
        while more:
            regions.append((yield parse_region(p, self.field)))
            more = self.field.arity is Arity.MANY and p.accept(",")

    def print(self, out: Output, parts: OpParts) -> Task[None]:
        for index, region in enumerate(as_tuple(self.get(parts))):
            if index:
                out.literal(",")
            out.word()
            yield print_region(out.p, self.field, region)


class Types(Variable):
    """The types of one field, or of all the operands or all the results."""

    fields: Sequence[Typed[Any, Any]]

    def __init__(self, fields: Sequence[Typed[Any, Any]]) -> None:
        self.fields = fields
        self.single = len(fields) == 1 and fields[0].arity is not Arity.MANY
        self.counted = all(isinstance(f, OperandField) or f.arity is Arity.ONE for f in fields)
        """Whether the number of types is known before they are parsed."""

    def get(self, parts: OpParts) -> Any:
        if self.single:
            return parts.known.get(self.fields[0].name)
        return tuple(t for field in self.fields for t in as_tuple(parts.known.get(field.name)))

    def put(self, parts: OpParts, value: Any) -> None:
        types = as_tuple(value)
        sizes = self._sizes(parts, len(types))
        if sum(sizes) != len(types):
            raise Mismatch(f"requires {sum(sizes)} types here, but has {len(types)}")
        for field, size in zip(self.fields, sizes):
            parts.known[field.name], types = field.pack(types[:size]), types[size:]

    def _sizes(self, parts: OpParts, total: int) -> list[int]:
        def size(field: Typed[Any, Any]) -> int:
            if field.arity is Arity.ONE:
                return 1
            if isinstance(field, OperandField):
                return len(as_tuple(parts.items.get(field.name)))
            singles = sum(each.arity is Arity.ONE for each in self.fields)
            spare = max(0, total - singles) // (len(self.fields) - singles)
            return spare if field.arity is Arity.MANY else min(spare, 1)

        return [size(field) for field in self.fields]

    def round_trips(self, parts: OpParts) -> bool:
        return self.counted or self.present(parts)

    def parse(self, p: Parser, parts: OpParts) -> None:
        if self.single and self.fields[0].arity is Arity.ONE:
            parts.known[self.fields[0].name] = self._one(p)
        elif not self.counted or any(self._sizes(parts, 0)):
            self.put(parts, self._one(p) if self.single else p.separated(lambda: self._one(p)))

    def _one(self, p: Parser) -> Type:
        """MLIR leaves out the name of a dialect's type if the field allows no other."""
        if (name := self.fields[0].constraint.name) and p.peek("<"):
            at, (dialect, _, mnemonic) = p.position, name.partition(".")
            if (definition := DECLARED["!"].get(name)) and hasattr(definition, "ir_parse"):
                return definition.ir_parse(p)  # type: ignore[no-any-return]
            return p.make(at, OpaqueType, dialect, mnemonic + p.raw_brackets())
        return p.type()

    def print(self, out: Output, parts: OpParts) -> None:
        if types := as_tuple(self.get(parts)):
            out.word(", ".join(map(out.p.type, types)))


class FunctionalType(Element):
    def __init__(self, inputs: Types, results: Types) -> None:
        self.inputs = inputs
        self.results = results
        self.fields = (*inputs.fields, *results.fields)

    def present(self, parts: OpParts) -> bool:
        return self.inputs.present(parts) or self.results.present(parts)

    def parse(self, p: Parser, parts: OpParts) -> None:
        found: Type = p.type()
        if not isinstance(found, FunctionType):
            raise Mismatch(f"requires a function type, not {found}")
        self.inputs.put(parts, found.inputs)
        self.results.put(parts, found.results)

    def print(self, out: Output, parts: OpParts) -> None:
        sides = (as_tuple(side.get(parts)) for side in (self.inputs, self.results))
        out.word(out.p.type(FunctionType(*sides)))
