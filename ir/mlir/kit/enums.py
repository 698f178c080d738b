"""Property kinds whose values are keywords."""

import re
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

from ..attributes import Attribute, IntegerAttr, OpaqueAttr, Type, i64
from ..attributes.escaping import bare_or_quoted
from ..text import Parser, Printer
from .kinds import Kind


class Enum(Kind[str]):
    """A property that is one of several keywords. It is stored as an integer."""

    by_equality = True

    def __init__(self, cases: str | Mapping[str, int], type_: Type | str = i64) -> None:
        """`cases` maps keywords to integers, or lists them with spaces between to count from 0."""
        numbers = dict(zip(cases.split(), count())) if isinstance(cases, str) else cases
        self.cases = tuple(numbers)
        self.openers = (*self.cases, '"')
        self._attributes = {case: self._store(case, numbers[case], type_) for case in numbers}
        self._keywords = {attribute: case for case, attribute in self._attributes.items()}
        super().__init__(f"one of {', '.join(self.cases)}", self._keywords.__contains__)

    def _store(self, case: str, number: int, type_: Type | str) -> Attribute:
        return IntegerAttr(number, type_)

    def from_python(self, value: Any) -> Attribute:
        if value not in self._attributes:
            raise ValueError(value)
        return self._attributes[value]

    def decode(self, attribute: Attribute) -> str:
        return self._keywords[attribute]

    def parse(self, p: Parser) -> Attribute:
        at = p.position
        case = p.string() if p.peek('"') else p.optional_keyword()
        if case not in self.cases:
            p.error(f"expected {self.summary}", at)
        return self.from_python(case)

    def format(self, p: Printer, attribute: Attribute) -> str:
        return bare_or_quoted(self.decode(attribute))


class DialectEnum(Enum):
    """An enum that is stored as the attribute called `name`.

    That is like `#vector.kind<add>` or, without `brackets`, like `#stablehlo<precision HIGH>`.
    """

    abbreviated = True

    def __init__(self, name: str, cases: str | Mapping[str, int], *, brackets: bool = True) -> None:
        self.dialect, _, self.mnemonic = name.partition(".")
        self.brackets, self._template = brackets, "<{}>" if brackets else " {}"
        super().__init__(cases)
        self.openers = ("#", "<") if brackets else ("#", *self.openers)

    def _store(self, case: str, number: int, type_: Type | str) -> Attribute:
        return OpaqueAttr(self.dialect, self.mnemonic + self._template.format(bare_or_quoted(case)))

    def canonical(self, attribute: Attribute) -> Attribute:
        if isinstance(attribute, OpaqueAttr) and attribute.dialect == self.dialect:
            found = re.fullmatch(
                rf'\s*{re.escape(self.mnemonic)}[\s<"]+(.*?)[\s>"]*', attribute.body
            )
            return self._attributes.get(found[1], attribute) if found else attribute
        return attribute

    def parse(self, p: Parser) -> Attribute:
        if p.peek("#"):
            return self.canonical(p.attribute())
        if not self.brackets:
            return super().parse(p)
        p.expect("<")
        found = super().parse(p)
        p.expect(">")
        return found

    def format(self, p: Printer, attribute: Attribute) -> str:
        return self._template.format(super().format(p, attribute)).strip()


class Flags(Kind[frozenset[str]]):
    """A property that is a set of keywords, stored like `#arith.overflow<nsw, nuw>`.

    A builder accepts any collection of the keywords, or text such as "nsw, nuw".
    """

    absent = frozenset[str]()
    openers = ("<", "#")
    abbreviated = True
    by_equality = True

    def __init__(
        self, name: str, flags: str, groups: Mapping[str, str] | None = None, separator: str = ", "
    ) -> None:
        """`groups` names sets of flags. Its values and `flags` are space-separated lists."""
        self.dialect, _, self.mnemonic = name.partition(".")
        self.flags = flags.split()
        self.separator, self._mark = separator, separator.strip()
        self.groups = {
            group: frozenset(members.split()) for group, members in (groups or {}).items()
        }
        self._keywords = {flag: frozenset([flag]) for flag in self.flags} | self.groups
        self._keywords["none"] = frozenset()
        super().__init__(f"a set of the flags {', '.join(self._keywords)}")

    def _words(self, attribute: Attribute) -> list[str] | None:
        if isinstance(attribute, OpaqueAttr) and attribute.dialect == self.dialect:
            mnemonic, _, rest = attribute.body.partition("<")
            words = [word.strip() for word in rest.strip().removesuffix(">").split(self._mark)]
            known = mnemonic.strip() == self.mnemonic and self._keywords.keys() >= set(words)
            if known and attribute.type is None:
                return words
        return None

    def _union(self, words: Iterable[str]) -> frozenset[str]:
        try:
            return frozenset[str]().union(*(self._keywords[word] for word in words))
        except KeyError as unknown:
            raise ValueError(unknown) from None

    def _text(self, flags: frozenset[str]) -> str:
        words = []
        for group, members in self.groups.items():
            if members <= flags:
                words.append(group)
                flags -= members
        words += [flag for flag in self.flags if flag in flags]
        return f"<{self.separator.join(words) or 'none'}>"

    def accepts(self, attribute: Attribute) -> bool:
        return self._words(attribute) is not None

    def from_python(self, value: Any) -> Attribute:
        words = value.replace(self._mark, " ").split() if isinstance(value, str) else value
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
            at, word = p.position, p.string() if p.peek('"') else p.optional_keyword()
            if word is None or word not in self._keywords:
                p.error(f"expected one of {', '.join(self._keywords)}", at)
            return word

        p.expect("<")
        words = [flag()]
        while p.accept(self._mark):
            words.append(flag())
        p.expect(">")
        return self.from_python(words)

    def format(self, p: Printer, attribute: Attribute) -> str:
        return self._text(self.decode(attribute))
