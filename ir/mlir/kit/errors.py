"""Errors in an op's declaration, and in an op that does not match its declaration."""

from collections.abc import Iterable

from ..attributes import Location
from ..ssa.op import Op


class DeclarationError(TypeError):
    """An op or type definition is inconsistent. Raised by its `class` statement."""


class Mismatch(ValueError):
    """An op does not match its definition. The message completes "'dialect.name' op ..."."""

    def __init__(
        self, message: str, *, op: Op | None = None, notes: Iterable[tuple[Location, str]] = ()
    ) -> None:
        super().__init__(message)
        self.op = op
        """The op to report, if it is not the one being checked: its terminator, for example."""
        self.notes = tuple(notes)
