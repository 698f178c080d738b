"""The pieces of an op's syntax: types, attributes, operands and arguments."""

import re
from typing import Any

from ...core.trampoline import finish
from ..attributes import Attribute, Location, LocationAttr, Type
from ..attributes.locations import SourceLocation
from ..attributes.regexes import regex
from ..attributes.source import Source
from . import grammar
from .errors import clipped
from .parsed import ParsedArgument, Use
from .reader import Reader
from .scanner import NAME, SPACE

_USE = re.compile(rf"%({NAME})(?:{SPACE}#([0-9]+))?")
_VALUE = re.compile(f"%({NAME})")
_PLAIN_TYPE = re.compile(r"[a-z][\w$.]*+(?:<[\w?*, ]*+>)?")
_LOCATION_ALIAS = regex(rf"#(?:{NAME})(?!<)")


class DeferredLocation(Location):
    """The `loc(#alias)` of an op or argument. The alias may be defined later in the file."""

    def __init__(self, alias: str, at: int) -> None:
        self.alias = alias
        self.at = at


class AsmParser(Reader):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._plain_types: dict[str, Type] = {}
        self._has_deferred = False

    def type(self) -> Type:
        """Parse a type."""
        at, plain = self.position, self.match(_PLAIN_TYPE)
        if plain and (found := self._plain_types.get(plain[0])):
            return found
        self.position = at
        found = finish(grammar.type_(self))
        if plain and plain[0] == str(found):
            self._plain_types[plain[0]] = found
        return found

    def types(self) -> list[Type]:
        """Parse one or more comma-separated types."""
        return self.separated(self.type)

    def arrow_types(self) -> list[Type]:
        """Parse an optional `-> t` or `-> (t, ...)`."""
        if not self.accept("->"):
            return []
        return self.separated(self.type, "(", ")") if self.peek("(") else [self.type()]

    def attribute(self, type: Type | None = None) -> Attribute:
        """Parse an attribute. If `type` is given, a literal has no `: type` suffix."""
        return finish(grammar.attribute(self, type))

    def dictionary(self) -> dict[str, Attribute]:
        """Parse an optional `{key = value, ...}`."""
        return finish(grammar.entries(self)) if self.accept("{") else {}

    def optional_operand(self) -> Use | None:
        found = self.match(_USE)
        if found is None:
            return None
        at = found.start()
        return Use(found[1], self.to_integer(found[2], at) if found[2] else 0, at)

    def operand(self) -> Use:
        """Parse a use of a value: `%name` or `%name#number`."""
        return self.optional_operand() or self.expected("a value such as '%name'")

    def operands(self) -> list[Use]:
        """Parse zero or more comma-separated operands."""
        return self.separated(self.operand) if self.peek("%") else []

    def value_name(self) -> str:
        """Parse `%name`, and return the name."""
        return (self.match(_VALUE) or self.expected("a value such as '%name'"))[1]

    def argument(self, typed: bool = True) -> ParsedArgument:
        """Parse `%name: type {attributes} loc(...)`, or `%name loc(...)` unless `typed`."""
        at, name = self.position, self.value_name()
        if not typed:
            return ParsedArgument(name, at, self.trailing_location(at))
        self.expect(":")
        type, attributes = self.type(), self.dictionary()
        return ParsedArgument(name, at, self.trailing_location(at), type, attributes)

    def trailing_location(self, at: int) -> Location:
        """Parse an optional `loc(...)`. The default is the offset `at` in this file."""
        if not self.accept("loc"):
            return SourceLocation(self.source, at)
        self.expect("(")
        alias = self.match(_LOCATION_ALIAS)
        self._has_deferred |= bool(alias)
        found = (
            DeferredLocation(alias[0], alias.start()) if alias else finish(grammar.location(self))
        )
        self.expect(")")
        return found

    def settle_locations(self, nodes: list[Any]) -> None:
        """Resolve the deferred locations, once the whole file is parsed."""
        for node in nodes if self._has_deferred else ():
            location = getattr(node, "location", None)
            if isinstance(location, DeferredLocation):
                found = self.aliases.get(location.alias)
                if not isinstance(found, LocationAttr):
                    problem = "is never defined" if found is None else "is not a location"
                    self.error(f"the alias {clipped(location.alias)} {problem}", location.at)
                node.location = found.location
