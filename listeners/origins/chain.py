"""Following a place back through the rewrites of a trace."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from attrs import frozen

from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from ..diff.source import describe
from ..tracing.entry import Timeline, step_title
from .trees import PathTracker, place_of


class Link(NamedTuple):
    """One rewrite that created or changed a place."""

    step: int
    how: Literal["made", "changed"]
    rewrite: Rewrite
    source: Any
    """The place that it was made from, or the same place before the change."""

    @property
    def rule(self) -> str:
        return self.rewrite.rule

    def __str__(self) -> str:
        source = f", from {describe(self.source)}" if self.how == "made" else ""
        return f"{self.how} by {step_title(self.step, self.rewrite)}{source}"


@frozen(repr=False)
class Origin:
    """The rewrites that made or changed `place`, latest first, back to `source`.

    Each of the `links` has a `step`, a `rule`, the `rewrite`, and `how`: "made" or "changed".

    - An op or its result is "made" from the op that it replaced or copied, or else from the matched
      op. It is "changed" when it is moved, or gets new operands, attributes, types or blocks.
    - A block argument is "made" from the argument that it replaced, or else from the source of the
      enclosing op. It is "changed" when it gets a new type.
    - A tree node is "made" from the matched node. It is "changed" when a child is replaced,
      erased or inserted.

    A rule that only moves a subtree is not listed. An object that occurs several times in the
    input, such as a SymPy symbol, may be traced to any of its occurrences.
    """

    place: Any
    links: tuple[Link, ...]
    source: Any
    is_complete: bool
    """Whether `source` is in the input. If not, it is in the earliest version that was kept."""

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links)

    def __repr__(self) -> str:
        rules = ", ".join(link.rule for link in self.links) or "no rewrite"
        return f"<Origin of {describe(self.place)}: {rules}>"

    def __str__(self) -> str:
        end = "in the input" if self.is_complete else "earlier steps were not kept; earliest known"
        lines = [describe(self.place), *self.links, f"{end}: {describe(self.source)}"]
        return "\n  ".join(map(str, lines))


def origin(timeline: Timeline, place: Any) -> Origin:
    """The origin of a place in any version that was kept, or of a bare node of the last tree."""
    if not timeline:
        raise ValueError("the trace kept no rewrites, so it holds no program")
    last = timeline[-1][1].after
    if isinstance(last, Cursor) and not hasattr(place, "ir_version"):
        place = place_of(place, last)
    if isinstance(place, Cursor):
        tracker: PathTracker | SlotTracker = PathTracker(place)
    elif isinstance(last, Cursor) or is_op(last):
        from .ssa import SlotTracker  # here, so that other IRs do not load MLIR

        tracker = SlotTracker(place)
    else:
        raise TypeError(f"origin() supports only trees and MLIR, not {type(last).__name__}")

    links, step, source, earliest = [], place.ir_version.step, place, None
    for number, rewrite in reversed(timeline):
        if rewrite.after.ir_version.step is step:
            earliest, step = rewrite, rewrite.before.ir_version.step
            if how := tracker.undo(rewrite):
                links.append(Link(number, how, rewrite, tracker.place_in(rewrite.before)))
    first_number, first = timeline[0]
    if earliest is not None:
        source = tracker.place_in(earliest.before)
    elif all(rewrite.before.ir_version.step is not step for _, rewrite in timeline):
        raise ValueError(f"{place.ir_describe()} is not in a version that this trace kept")
    is_complete = not step.count or (first_number == 1 and step is first.before.ir_version.step)
    return Origin(place, tuple(links), source, is_complete)
