"""What a format is made of: elements that each parse and print themselves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ...core.trampoline import Task
from ..attributes import Attribute
from .schema import Known, Schema

if TYPE_CHECKING:
    from ..text import Parser, Printer

Pending: TypeAlias = Task[None] | None
"""What is left to run of a step: only a step that meets a region has anything."""


class Parts:
    """An op taken apart by field, on its way from the text or to it."""

    __slots__ = ("attributes", "items", "known")

    def __init__(
        self,
        items: dict[str, Any] | None = None,
        known: Known | None = None,
        attributes: dict[str, Attribute] | None = None,
    ) -> None:
        self.items = items or {}
        """Operands, regions and successors."""
        self.known = known or {}
        self.attributes = attributes or {}


class Output:
    """A printer, with what it takes to space the elements as MLIR does."""

    __slots__ = ("after_punctuation", "p", "wants_space")

    def __init__(self, p: Printer) -> None:
        self.p = p
        self.wants_space, self.after_punctuation = True, False

    def word(self, text: str = "") -> None:
        self.p.write(" " + text if self.wants_space or not self.after_punctuation else text)
        self.wants_space, self.after_punctuation = True, False

    def literal(self, text: str) -> None:
        tight = ">)}]," if self.after_punctuation else "<>(){}[],"
        self.p.write(" " + text if self.wants_space and text not in tight else text)
        self.wants_space = text not in "<({["
        self.after_punctuation = not (text[0].isalpha() or text[0] == "_")


def in_turn(steps: Iterator[Pending]) -> Pending:
    """Run the steps. Only when one leaves a task do the rest become a task too."""
    for step in steps:
        if step is not None:
            return _resume(step, steps)
    return None


def _resume(first: Task[None], steps: Iterator[Pending]) -> Task[None]:
    # `yield from`, so that an error in an op's own elements reaches the op's parser.
    yield from first
    for step in steps:
        if step is not None:
            yield from step


class Element:
    fields: Sequence[Any] = ()
    recognisable = False
    """`ahead` can tell whether it comes next."""
    templated = True
    """Its text depends only on the op's head, operand types and operand names."""

    def ahead(self, p: Parser) -> bool:
        raise NotImplementedError

    def parse(self, p: Parser, parts: Parts) -> Pending:
        return None

    def print(self, out: Output, parts: Parts) -> Pending:
        return None

    def present(self, parts: Parts) -> bool:
        """Whether its fields hold anything that would be lost if it were left out."""
        return False

    def keeps(self, parts: Parts) -> bool:
        """Whether what it prints reads back as the same."""
        return True


class Literal(Element):
    recognisable = True

    def __init__(self, text: str) -> None:
        self.text = text

    def ahead(self, p: Parser) -> bool:
        return bool(p.peek(self.text))

    def parse(self, p: Parser, parts: Parts) -> None:
        p.expect(self.text)

    def print(self, out: Output, parts: Parts) -> None:
        out.literal(self.text)


class Space(Element):
    """A space, a new line, or (when empty) the absence of the space that would be printed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.templated = text != "\n"  # indentation depends on the op's place

    def print(self, out: Output, parts: Parts) -> None:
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

    def parse(self, p: Parser, parts: Parts) -> None:
        if self.keyword:
            parts.attributes = parse_keyword_dictionary(p)
        else:
            parts.attributes = dict(p.dictionary())

    def print(self, out: Output, parts: Parts) -> None:
        entries = dict(parts.attributes)
        for field in self.schema.properties:
            if field.name not in self.shown and parts.known[field.name] != field.implied:
                entries[field.key] = parts.known[field.name]
        if entries:
            out.p.write(f"{' attributes' * self.keyword} {out.p.dictionary(entries)}")
            out.wants_space, out.after_punctuation = True, False


def parse_keyword_dictionary(p: Parser) -> dict[str, Attribute]:
    """An optional `attributes {...}`."""
    if not p.accept("attributes"):
        return {}
    if not p.peek("{"):
        p.expect("{")
    return dict(p.dictionary())
