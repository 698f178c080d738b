"""The elements of an assembly format. Each one parses and prints itself."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from ...core.trampoline import Task
from ..attributes import Attribute
from ..text import Parser, Printer
from .schema import FieldValues, Schema

Pending: TypeAlias = Task[None] | None
"""The unfinished work of a step. Only a step that reaches a region returns a task."""


class OpParts:
    """An op's contents by field, during parsing or printing."""

    __slots__ = ("attributes", "items", "known")

    def __init__(
        self,
        items: dict[str, Any] | None = None,
        known: FieldValues | None = None,
        attributes: dict[str, Attribute] | None = None,
    ) -> None:
        self.items = items or {}
        """Operands, regions and successors."""
        self.known = known or {}
        self.attributes = attributes or {}


class Output:
    """A printer, with the state needed to space elements as MLIR does."""

    __slots__ = ("after_punctuation", "p", "wants_space")

    def __init__(self, p: Printer) -> None:
        self.p = p
        self.wants_space, self.after_punctuation = True, False

    def word(self, text: str = "") -> None:
        if self.wants_space or not self.after_punctuation:
            self.p.write(" ")  # apart, as the text may be that of a large constant
        self.p.write(text)
        self.wants_space, self.after_punctuation = True, False

    def literal(self, text: str) -> None:
        tight = ">)}]," if self.after_punctuation else "<>(){}[],"
        self.p.write(" " + text if self.wants_space and text not in tight else text)
        self.wants_space = text not in "<({["
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")


def run_steps(steps: Iterator[Pending]) -> Pending:
    """Run the steps in order. If one returns a task, return a task that runs the rest too."""
    for step in steps:
        if step is not None:
            return _resume(step, steps)
    return None


def _resume(first: Task[None], steps: Iterator[Pending]) -> Task[None]:
    # `yield from` lets an error in these elements propagate to the op's `parse`.
    yield from first
    for step in steps:
        if step is not None:
            yield from step


class Element:
    fields: Sequence[Any] = ()
    can_peek = False
    """Whether `is_next` is implemented, so that the element can start an optional group."""
    templated = True
    """Whether its text depends only on the op's head, operand types and operand names."""

    def is_next(self, p: Parser) -> bool:
        raise NotImplementedError

    def parse(self, p: Parser, parts: OpParts) -> Pending:
        return None

    def print(self, out: Output, parts: OpParts) -> Pending:
        return None

    def present(self, parts: OpParts) -> bool:
        """Whether its fields hold anything that would be lost if it were omitted."""
        return False

    def round_trips(self, parts: OpParts) -> bool:
        """Whether parsing its printed text restores the same fields."""
        return True


class Literal(Element):
    can_peek = True

    def __init__(self, text: str) -> None:
        self.text = text

    def is_next(self, p: Parser) -> bool:
        return p.peek(self.text)

    def parse(self, p: Parser, parts: OpParts) -> None:
        p.expect(self.text)

    def print(self, out: Output, parts: OpParts) -> None:
        out.literal(self.text)


class Space(Element):
    """A space, a newline or, if empty, a marker that suppresses the default space."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.templated = text != "\n"  # indentation depends on the op's place

    def print(self, out: Output, parts: OpParts) -> None:
        if self.text == "\n":
            out.p.newline()
        else:
            out.p.write(self.text)
        out.wants_space, out.after_punctuation = False, True


class AttrDict(Element):
    """The attributes, and the properties that the rest of the format does not show."""

    def __init__(self, keyword: bool, shown: set[str], schema: Schema) -> None:
        self.keyword = keyword
        self.shown = shown
        self.schema = schema

    def parse(self, p: Parser, parts: OpParts) -> None:
        parts.attributes = parse_keyword_dictionary(p) if self.keyword else p.dictionary()

    def present(self, parts: OpParts) -> bool:
        return bool(self._entries(parts))

    def _entries(self, parts: OpParts) -> dict[str, Attribute]:
        entries, known = dict(parts.attributes), parts.known
        defaults = {s.target: s.compute(*map(known.get, s.sources)) for s in self.schema.defaults}
        for field in self.schema.properties:
            value, default = known[field.name], defaults.get(field.name, field.implied)
            if field.name not in self.shown and value not in (default, field.kind.elided):
                entries[field.key] = value
        return entries

    def print(self, out: Output, parts: OpParts) -> None:
        if entries := self._entries(parts):
            out.p.write(f"{' attributes' * self.keyword} {out.p.dictionary(entries)}")
            out.wants_space, out.after_punctuation = True, False


def parse_keyword_dictionary(p: Parser) -> dict[str, Attribute]:
    """Parse an optional `attributes {...}`."""
    if not p.accept("attributes"):
        return {}
    if not p.peek("{"):
        p.expect("{")
    return p.dictionary()
