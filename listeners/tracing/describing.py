"""From what a trace heard to its entries. This is the dear part, so it waits until asked."""

from __future__ import annotations

from ...ir.core.handle import Handle
from ...ir.core.history import Step
from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from ..diff import Lines
from .entry import TraceEntry
from .filters import name_of
from .live import Miss


class Describer:
    """Describes the rewrites of a run in their order, so that a value keeps its name."""

    def __init__(self) -> None:
        self._lines = Lines()
        self._reached: Step | None = None

    def entry(self, number: int | None, item: Rewrite | Miss) -> TraceEntry:
        """A rewrite without a number was dropped."""
        common = item.rule, item.within, name_of(item.before.ir_key), _location(item.before)
        if isinstance(item, Miss):
            return TraceEntry("failed", None, *common, reason=item.failure.reason)
        if number is None:
            return TraceEntry("dropped", None, *common, _diff(Lines(), item))
        if self._reached and not item.before.ir_version.step.descends_from(self._reached):
            self._lines = Lines()  # another run has begun
        self._reached = item.after.ir_version.step
        return TraceEntry("kept", number, *common, _diff(self._lines, item))


def _diff(lines: Lines, rewrite: Rewrite) -> tuple[str, ...]:
    signed = [
        (sign, line)
        for hunk in lines.diff(rewrite)
        for sign, some in (("-", hunk.removed), ("+", hunk.added))
        for line in some
    ]
    margin = min((line.depth for _, line in signed), default=0)
    # Indentation stops growing, or a deep tree would cost the square of its depth.
    return tuple(sign + "  " * min(line.depth - margin, 20) + line.text for sign, line in signed)


def _location(place: Handle) -> str:
    if isinstance(place, Cursor):
        return f"root{place.path}"
    if not is_op(place):
        return str(place.ir_position)
    found = place.location.place
    if found is None:
        return ""
    # Line 0 stands for a whole file.
    return f"{found.filename}:{found.line}:{found.column}" if found.line else str(found.filename)
