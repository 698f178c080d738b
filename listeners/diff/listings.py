"""`Lines`: listings and diffs for any IR."""

from __future__ import annotations

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from ...ir.tree.shapes import has_own
from .hunks import Differ, Hunk, Key, Line
from .source import Show, printer_for
from .text import ShownLines, SourceLines, TermLines, TextLines
from .trees import TreeLines

_MAX_PRINTED_NODES = 20_000
"""A larger tree is listed as an outline, which does not need the whole text for each rewrite."""


class Lines:
    """The text of the versions of a run. Value names and line keys are stable across them.

    Pass each rewrite to `diff` or `skip`, in order: then the names are the same whoever asks. For
    a single diff, `standalone` saves the time of naming the whole program.
    """

    def __init__(self, standalone: bool = False, show: Show | None = None) -> None:
        self._show = show
        self._standalone = standalone
        self._differ: Differ | None = None
        self._latest: Handle | None = None

    @property
    def reflows(self) -> bool:
        """Whether line breaks are only layout, so that an edit can rewrap unchanged text."""
        return isinstance(self._differ, TermLines)

    def listing(self, handle: Handle) -> list[Line]:
        """The lines of the whole program that `handle` is in."""
        return self._advance(handle, handle).listing(handle)

    def diff(self, rewrite: Rewrite) -> list[Hunk]:
        """The hunks that turn the listing before a rewrite into the one after it.

        Their keys are valid if every rewrite since the last `listing` was passed here.
        """
        before, after = rewrite.before, rewrite.after
        return self._advance(before, after).diff(before, after)

    def skip(self, rewrite: Rewrite) -> None:
        """Name the values that a rewrite creates, without printing anything."""
        self._advance(rewrite.before, rewrite.after).skip(rewrite.after)

    def locate(self, place: Handle) -> Key | None:
        """The key of the line that shows `place`, in the version that was listed or diffed last."""
        return self._differ.locate(place) if self._differ else None

    def _advance(self, start: Handle, end: Handle) -> Differ:
        latest, self._latest = self._latest, end
        continues = latest and start.ir_version.step.descends_from(latest.ir_version.step)
        if self._differ is None or not continues:
            self._differ = self._choose(start)
        return self._differ

    def _choose(self, start: Handle) -> Differ:
        if self._show is not None:
            return ShownLines(self._show)
        if is_op(start):
            from .ssa import ProgramLines  # here, so that other IRs do not load MLIR

            return ProgramLines(start, self._standalone)
        if not isinstance(start, Cursor):
            return TextLines()
        root, limit = start.ir_top().node, _MAX_PRINTED_NODES
        if printer := printer_for(root):
            return SourceLines(printer)
        prints_itself = hasattr(type(root), "__preview__") and has_own(root, "__str__")
        if prints_itself and start.ir_meter.size(start, limit) < limit:
            return TermLines()
        return TreeLines(start.ir_shapes)
