"""Programs as lines of text, and rewrites as changes to those lines."""

from __future__ import annotations

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ...ir.mlir.ssa.op import Op
from ...ir.tree.cursor import Cursor
from .hunks import Hunk as Hunk, Line as Line, shortened
from .ssa import ProgramLines
from .trees import TreeLines


class Lines:
    """The text of the versions of one run. Names and keys stay the same from one to the next."""

    def __init__(self) -> None:
        self._programs = ProgramLines()
        self._trees = TreeLines()

    def listing(self, handle: Handle) -> list[Line]:
        """The whole program that `handle` is in."""
        if isinstance(handle, Op):
            return self._programs.listing(handle.ir_version)
        if isinstance(handle, Cursor):
            return self._trees.listing(handle)
        raise TypeError(f"expected an Op or a Cursor, not {type(handle).__name__}")

    def diff(self, rewrite: Rewrite, limit: int | None = None) -> list[Hunk]:
        """The hunks that turn the listing before a rewrite into the one after it.

        Their keys mean something if each rewrite since a `listing` has been given in its turn.
        With a `limit` they are only for reading: so many lines removed at most, and so many added.
        """
        if limit is not None and limit < 0:
            raise ValueError(f"a limit cannot be negative, and this is {limit}")
        before, after = rewrite.before, rewrite.after
        if isinstance(before, Cursor) and isinstance(after, Cursor):
            return self._trees.diff(before, after, limit)
        assert isinstance(before, Op) and isinstance(after, Op)
        hunks = self._programs.diff(before.ir_version, after.ir_version)
        return hunks if limit is None else shortened(hunks, limit)
