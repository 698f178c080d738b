"""Kinds of property whose values are keywords."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..attributes import Attribute, IntegerAttr, OpaqueAttr, Type, i64
from .kinds import Kind

if TYPE_CHECKING:
    from ..text import Parser, Printer


class Enum(Kind[str]):
    """One keyword out of several, stored as its position among them."""

    by_equality = True

    def __init__(self, cases: str, type_: Type = i64) -> None:
        """`cases` are separated by spaces."""
        self.cases = tuple(cases.split())
        self.openers = (*self.cases, '"')
        self._attributes = [IntegerAttr(number, type_) for number in range(len(self.cases))]
        super().__init__(f"one of {', '.join(self.cases)}", self._attributes.__contains__)

    def from_python(self, value: Any) -> Attribute:
        return self._attributes[self.cases.index(value)]

    def decode(self, attribute: IntegerAttr) -> str:
        return self.cases[attribute.value]

    def parse(self, p: Parser) -> Attribute:
        at = p.position
        case = p.string() if p.peek('"') else p.optional_keyword()
        if case not in self.cases:
            p.error(f"expected {self.summary}", at)
        return self.from_python(case)

    def format(self, p: Printer, attribute: IntegerAttr) -> str:
        return self.decode(attribute)


class Flags(Kind[frozenset[str]]):
    """A set of keywords, stored as a dialect's attribute: `#arith.overflow<nsw, nuw>`.

    A builder takes the set, any other collection of the keywords, or text such as "nsw, nuw".
    """

    absent = frozenset[str]()
    openers = ("<",)
    abbreviated = True
    by_equality = True

    def __init__(
        self, name: str, flags: str, groups: Mapping[str, str] | None = None, separator: str = ", "
    ) -> None:
        """`groups` are names for several flags at once. Flags are separated by spaces."""
        self.dialect, _, self.mnemonic = name.partition(".")
        self.flags = flags.split()
        self.separator = separator
        self.groups = {group: frozenset(held.split()) for group, held in (groups or {}).items()}
        self._meanings = {flag: frozenset([flag]) for flag in self.flags} | self.groups
        self._meanings["none"] = frozenset()
        super().__init__(f"a set of the flags {', '.join(self._meanings)}")

    def _words(self, attribute: Attribute) -> list[str] | None:
        if isinstance(attribute, OpaqueAttr) and attribute.dialect == self.dialect:
            mnemonic, _, rest = attribute.body.partition("<")
            words = [word.strip() for word in rest.strip().removesuffix(">").split(",")]
            known = mnemonic.strip() == self.mnemonic and self._meanings.keys() >= set(words)
            if known and attribute.type is None:
                return words
        return None

    def _union(self, words: Iterable[str]) -> frozenset[str]:
        try:
            return frozenset[str]().union(*(self._meanings[word] for word in words))
        except KeyError as unknown:
            raise ValueError(unknown) from None

    def _text(self, flags: frozenset[str]) -> str:
        words = []
        for group, held in self.groups.items():
            if held <= flags:
                words.append(group)
                flags -= held
        words += [flag for flag in self.flags if flag in flags]
        return f"<{self.separator.join(words) or 'none'}>"

    def accepts(self, attribute: Attribute) -> bool:
        return self._words(attribute) is not None

    def from_python(self, value: Any) -> Attribute:
        words = value.replace(",", " ").split() if isinstance(value, str) else value
        return OpaqueAttr(self.dialect, self.mnemonic + self._text(self._union(words)))

    def decode(self, attribute: Attribute) -> frozenset[str]:
        return self._union(self._words(attribute) or ())

    def canonical(self, attribute: Attribute) -> Attribute:
        words = self._words(attribute)
        return attribute if words is None else self.from_python(words)

    def parse(self, p: Parser) -> Attribute:
        if p.peek("#"):
            return self.canonical(p.attribute())

        def flag() -> str:
            at, word = p.position, p.optional_keyword()
            if word is None or word not in self._meanings:
                p.error(f"expected one of {', '.join(self._meanings)}", at)
            return word

        p.expect("<")
        words = [flag()]
        while p.accept(","):
            words.append(flag())
        p.expect(">")
        return self.from_python(words)

    def format(self, p: Printer, attribute: Attribute) -> str:
        return self._text(self.decode(attribute))
