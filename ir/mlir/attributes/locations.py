"""Source locations of ops and block arguments."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

from .. import hooks
from .base import Attribute, Part, Printable, separated
from .escaping import quote
from .source import Source


class Location(Printable):
    """The base class of MLIR locations, `loc(...)`. Two are equal when their text is."""

    __slots__ = ()

    @property
    def text(self) -> str:
        """The text between the parentheses of `loc(...)`."""
        raise NotImplementedError

    @property
    def children(self) -> tuple[Location, ...]:
        """The locations nested directly in this one."""
        return ()

    @property
    def bare(self) -> BareLocation:
        """This location as it is printed inside another location, without `loc(...)`."""
        return BareLocation(self)

    @property
    def bare_parts(self) -> Iterable[Part]:
        """The pieces of text that `bare` is printed from."""
        return (self.text,)

    @property
    def parts(self) -> Iterable[Part]:
        return "loc(", self.bare, ")"

    @property
    def place(self) -> FileLocation | SourceLocation | None:
        """The first location in this one that has a `filename`, a `line` and a `column`."""
        pending: list[Location] = [self]
        while pending:
            location = pending.pop()
            if isinstance(location, FileLocation | SourceLocation):
                return location
            pending += reversed(location.children)
        return None

    def diagnostic(self, message: str, severity: str = "error") -> str:
        """Format `file:line:col: error: message`, with the source line and a caret if known.

        A location that names no file is shown after the severity, as in mlir-opt.
        """
        place = self.place
        if place is None:
            name = "" if isinstance(self, UnknownLocation) else f"{self}: "
            return f"{severity}: {name}{message}"
        # Line 0 stands for a whole file, as it does for the module that the parser adds.
        position = f":{place.line}:{place.column}" if place.line else ""
        heading = f"{place.filename}{position}: {severity}: {message}"
        if isinstance(place, SourceLocation):
            return f"{heading}\n{place.source.excerpt(place.offset)}"
        return heading

    def __str__(self) -> str:
        return f"loc({self.text})"

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Location):
            return self is other
        return len(self.children) == len(other.children) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)


class BareLocation(Printable):
    """A location without the surrounding `loc(...)`, as it is printed inside another."""

    __slots__ = ("location",)

    def __init__(self, location: Location) -> None:
        self.location = location

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BareLocation) and self.location == other.location

    def __hash__(self) -> int:
        return hash(self.location)

    @property
    def parts(self) -> Iterable[Part]:
        return self.location.bare_parts

    def __str__(self) -> str:
        return self.location.text


@frozen(eq=False, repr=False)
class UnknownLocation(Location):
    @property
    def text(self) -> str:
        return "unknown"


UNKNOWN_LOCATION = UnknownLocation()


@frozen(eq=False, repr=False)
class FileLocation(Location):
    """`"file":1:2`, or the range `"file":1:2 to 3:4`."""

    filename: str
    line: int
    column: int = 0
    end: tuple[int, int] | None = None

    @property
    def text(self) -> str:
        start = f"{quote(self.filename)}:{self.line}:{self.column}"
        if self.end is None:
            return start
        line, column = self.end
        return f"{start} to {'' if line == self.line else line}:{column}"


class SourceLocation(Location):
    """An offset in parsed text. Every op has one, so line and column are computed on demand."""

    __slots__ = ("offset", "source")

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset

    @property
    def filename(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return self.source.line_and_column(self.offset)[0]

    @property
    def column(self) -> int:
        return self.source.line_and_column(self.offset)[1]

    @property
    def text(self) -> str:
        line, column = self.source.line_and_column(self.offset)
        return f"{quote(self.filename)}:{line}:{column}"


@frozen(eq=False, repr=False)
class _Nested(Location):
    """A location that contains others. If they do too, its text is made at once, not to recurse."""

    _text: str = field(init=False, default="")

    def __attrs_post_init__(self) -> None:
        if any(isinstance(child, _Nested) for child in self.children):
            _ = self.text

    @property
    def text(self) -> str:
        if not self._text:
            object.__setattr__(self, "_text", "".join(map(str, self.bare_parts)))
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return hooks.parse_location, (str(self),)


@frozen(eq=False, repr=False)
class NameLocation(_Nested):
    """`"name"`, or `"name"(child)`."""

    name: str
    child: Location = UNKNOWN_LOCATION

    @property
    def children(self) -> tuple[Location, ...]:
        return (self.child,)

    @property
    def bare_parts(self) -> Iterable[Part]:
        if isinstance(self.child, UnknownLocation):
            return (quote(self.name),)
        return quote(self.name), "(", self.child.bare, ")"


@frozen(eq=False, repr=False)
class CallSiteLocation(_Nested):
    """`callsite(callee at caller)`."""

    callee: Location
    caller: Location

    @property
    def children(self) -> tuple[Location, ...]:
        return self.callee, self.caller

    @property
    def bare_parts(self) -> Iterable[Part]:
        return "callsite(", self.callee.bare, " at ", self.caller.bare, ")"


@frozen(eq=False, repr=False)
class FusedLocation(_Nested):
    """`fused[a, b]`, or `fused<metadata>[a, b]`."""

    locations: tuple[Location, ...]
    metadata: Attribute | None = None

    @property
    def children(self) -> tuple[Location, ...]:
        return self.locations

    @property
    def bare_parts(self) -> Iterable[Part]:
        metadata = () if self.metadata is None else ("<", self.metadata, ">")
        return "fused", *metadata, "[", *separated(each.bare for each in self.locations), "]"


def fuse(*locations: Location) -> Location:
    """Combine locations into one, flattening fused ones and dropping duplicates and unknowns."""
    flat: dict[object, Location] = {}
    found: list[Any] = []
    pending = list(reversed(locations))
    while pending:
        location = pending.pop()
        if isinstance(location, FusedLocation) and location.metadata is None:
            pending += reversed(location.locations)
        elif not isinstance(location, UnknownLocation):
            found.append(location)
    # Within one source, offsets tell locations apart, and are far cheaper than lines and columns.
    sources = {type(each) is SourceLocation and each.source for each in found}
    by_offset = len(sources) == 1 and all(sources)
    for each in found:
        flat.setdefault(each.offset if by_offset else each, each)
    return FusedLocation((*flat.values(),)) if len(flat) > 1 else (*found, UNKNOWN_LOCATION)[0]
