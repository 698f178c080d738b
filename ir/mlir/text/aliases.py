"""Spelling types, attributes and locations with a file's own aliases."""

from collections.abc import Iterable

from ..attributes import Attribute, LocationAttr, Type
from ..attributes.base import Part, Spelled
from .reader import SIGIL_NAME


class Aliases:
    def __init__(self, aliases: Iterable[tuple[str, Attribute | Type]], locations: bool) -> None:
        self._names: dict[Spelled, str] = {}
        self._spelt: dict[Spelled, str] = {}
        self._definitions: list[tuple[str, str, bool]] = []
        for name, value in aliases:
            wanted = locations or not isinstance(value, LocationAttr)
            # Each is spelt before it is known, so it names only those above it.
            self._definitions.append((name, self.join([value]), wanted))
            if wanted:
                self._names.setdefault(value, name)
            if wanted and isinstance(value, LocationAttr):
                self._names.setdefault(value.location.bare, name)

    def spell(self, value: Spelled) -> str:
        if not self._names:
            return str(value)
        if value not in self._spelt:
            self._spelt[value] = self.join([value])
        return self._spelt[value]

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
        """The lines above `body`. An unwanted location stays if a dialect's text names it."""
        needless = not all(wanted for _, _, wanted in self._definitions)
        named = set(SIGIL_NAME.findall(body)) if needless else set()
        lines = []
        for name, text, wanted in reversed(self._definitions):
            if wanted or name in named:
                lines.append(f"{name} = {text}\n")
                named.update(SIGIL_NAME.findall(text))
        return "".join(reversed(lines))
