"""Printing types, attributes and locations with the aliases that the input file defined."""

from collections.abc import Iterable

from ..attributes import Attribute, LocationAttr, Type
from ..attributes.base import Part, Printable
from ..attributes.regexes import regex
from .reader import SIGIL_NAME
from .scanner import NAME

# On a large constant, two patterns that start with a fixed character are much faster than one.
_USES = [regex(f"{sigil}(?:{NAME})") for sigil in "#!"]


class Aliases:
    def __init__(self, aliases: Iterable[tuple[str, Attribute | Type]], locations: bool) -> None:
        self._names: dict[Printable, str] = {}
        self._printed: dict[Printable, str] = {}
        self._definitions: list[tuple[str, str]] = []
        for name, value in aliases:
            wanted = locations or not isinstance(value, LocationAttr)
            # Formatted before its own name is added, so it refers only to earlier aliases.
            self._definitions.append((name, self.join([value])))
            if wanted:
                self._names.setdefault(value, name)
            if wanted and isinstance(value, LocationAttr):
                self._names.setdefault(value.location.bare, name)

    def format(self, value: Printable) -> str:
        if not self._names:
            return str(value)
        if value not in self._printed:
            self._printed[value] = self.join([value])
        return self._printed[value]

    def join(self, parts: Iterable[Part]) -> str:
        if not self._names:
            return "".join(map(str, parts))
        out = []
        pending = [*parts][::-1]
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                out.append(part)
            elif part in self._names:
                out.append(self._names[part])
            else:
                pending += reversed([*part.parts])
        return "".join(out)

    def definitions(self, body: str) -> str:
        """The definitions of the aliases that `body` uses, directly or through others."""
        if not self._definitions:
            return ""
        used = {name for pattern in _USES for name in pattern.findall(body)}
        lines = []
        for name, text in reversed(self._definitions):
            if name in used:
                lines.append(f"{name} = {text}\n")
                used.update(SIGIL_NAME.findall(text))
        return "".join(reversed(lines))
