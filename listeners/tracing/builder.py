"""Building trace entries from rewrites. Diffs are expensive, so this is done only on demand."""

from __future__ import annotations

from ...ir.core.handle import Handle
from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from ..diff import Lines
from ..diff.source import Show
from .entry import TraceEntry
from .filters import name_of
from .pending import FailedAttempt


class EntryBuilder:
    """Builds the entries of a run. Pass the rewrites in order, so that values keep their names."""

    def __init__(self, show: Show | None) -> None:
        self._show = show
        self._lines = Lines(show=show)

    def entry(self, number: int | None, item: Rewrite | FailedAttempt) -> TraceEntry:
        """The entry for a rewrite or a failed attempt. `number` is None unless it was kept."""
        place = item.place
        common = item.rule, item.within, name_of(place.ir_key), _location(place)
        if isinstance(item, FailedAttempt):
            return TraceEntry("failed", None, *common, reason=item.failure.reason)
        if number is None:
            lines = Lines(standalone=True, show=self._show)
            return TraceEntry("dropped", None, *common, _diff(lines, item))
        return TraceEntry("kept", number, *common, _diff(self._lines, item))

    def skip(self, rewrite: Rewrite) -> None:
        """Call this for a kept rewrite that is filtered out, so that later names are the same."""
        self._lines.skip(rewrite)


def _diff(lines: Lines, rewrite: Rewrite) -> tuple[str, ...]:
    signed = [
        (depth, sign, text)
        for _, removed, added in lines.diff(rewrite)
        for sign, some in (("-", removed), ("+", added))
        for _, depth, text in some
    ]
    margin = min(signed)[0] if signed else 0
    # Indentation is capped, or the text of a deep tree would be quadratic in its depth.
    return tuple([sign + "  " * min(depth - margin, 20) + text for depth, sign, text in signed])


def _location(place: Handle) -> str:
    if isinstance(place, Cursor):
        return f"root{place.path}"
    if not is_op(place):
        return str(place.ir_position)
    found = place.location.place
    if found is None:
        return ""
    # Line 0 stands for a whole file.
    line = found.line
    return f"{found.filename}:{line}:{found.column}" if line else str(found.filename)
