"""What can go wrong in declaring an op, and in matching one against its declaration."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..attributes import Location
    from ..ssa.op import Op


class DeclarationError(TypeError):
    """An op's class contradicts itself. Raised by the `class` statement."""


class Mismatch(ValueError):
    """An op does not fit its declaration. The message reads on from "'d.name' op "."""

    def __init__(
        self, message: str, *, op: Op | None = None, notes: Iterable[tuple[Location, str]] = ()
    ) -> None:
        super().__init__(message)
        self.op = op
        """The op to blame, if not the one that is being checked: its terminator, say."""
        self.notes = tuple(notes)
