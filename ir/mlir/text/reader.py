"""The state shared by the grammars of types, attributes and locations: aliases and limits."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..attributes import Attribute, Type
from ..attributes.base import text_length
from ..attributes.regexes import regex
from ..attributes.source import Source
from . import errors
from .errors import MAX_NESTING, clipped
from .opaque import Spellings
from .scanner import NAME, Scanner

T = TypeVar("T")

SIGIL_NAME = regex(rf"[#!](?:{NAME})")
_DIALECT = regex(r"[A-Za-z_][A-Za-z0-9_$]*")


class Reader(Scanner):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.aliases: dict[str, Attribute | Type] = {}
        self._spellings = Spellings()
        self.built_in: dict[tuple[str, str, str], Attribute | Type] = {}
        """The types and attributes of built-in dialects so far, by sigil, dialect and body."""
        self.distinct: dict[int, Attribute] = {}
        self.blobs: dict[str, bytes] | None = None
        self.used_blobs: set[str] = set()
        """The file's resources by name, once an attribute has needed them."""
        self._nesting = 0
        self._budget = errors.MAX_EXPANSION + 16 * len(self.text)

    def define_alias(self, name: str, value: Attribute | Type) -> None:
        self.aliases[name] = value
        self._spellings.add_alias(name, value)

    def descend(self) -> None:
        """Enter a type, attribute or location that contains others, and check the depth limit."""
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            self.error(f"types, attributes and locations may nest only {MAX_NESTING:,} deep")

    def ascend(self) -> None:
        self._nesting -= 1

    def held(self, part: T) -> T:
        """Count a nested part against the expansion limit: its text is copied into its parent's."""
        self._budget -= text_length(part)
        if self._budget < 0:
            limit = f"{errors.MAX_EXPANSION:,} characters"
            self.error(f"aliases and nested attributes expand to more than {limit}")
        return part

    def make(self, at: int, constructor: Callable[..., T], *arguments: Any) -> T:
        """Call a constructor, and report a `ValueError` from it as a parse error at `at`."""
        try:
            return constructor(*arguments)
        except ValueError as problem:
            self.error(clipped(problem)[1:-1], at)

    def alias_or_opaque(self) -> Attribute | Type | tuple[str, str]:
        """Parse `#...` or `!...`. Returns an alias's value, or a dialect's name and the body."""
        at = self.position
        found = self.match(SIGIL_NAME) or self.expected("an alias or a dialect's name")
        has_body = self.text.startswith("<", found.end())
        dialect, dot, name = found[0][1:].partition(".")
        if not dot and not has_body:
            if found[0] not in self.aliases:
                self.error(f"undefined alias {clipped(found[0])}", at)
            return self.aliases[found[0]]
        if not _DIALECT.fullmatch(dialect):
            self.error(f"invalid dialect name {clipped(dialect)}", at)
        body = self.raw_brackets() if has_body else ""
        return dialect, self._spellings.first(dialect, name + body if dot else body[1:-1])
