"""Following a place back through the rewrites of a trace."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from attrs import frozen

from ...ir.core.rewrite import Rewrite
from ...ir.detect import is_op
from ...ir.tree.cursor import Cursor
from ..timeline import Timeline, title
from .trees import PathTrail, place_of


class Link(NamedTuple):
    """One rewrite in the past of a place."""

    step: int
    how: Literal["made", "changed"]
    rewrite: Rewrite
    source: Any
    """What it was made from, or how it was before the change."""

    @property
    def rule(self) -> str:
        return self.rewrite.rule

    def __str__(self) -> str:
        source = f", from {self.source.ir_describe()}" if self.how == "made" else ""
        return f"{self.how} by {title(self.step, self.rewrite)}{source}"


@frozen(repr=False)
class Origin:
    """The rewrites that made or changed `place`, latest first, back to `source`.

    Each of the `links` has a `step`, a `rule`, the `rewrite`, and `how`: "made" or "changed".

    - An op or its result is made from the op that it replaced or is a copy of, or else from the op
      that was being rewritten. A move changes it, as do new operands, attributes, types or blocks.
    - A block's argument is made from the argument that it replaced, or else as the op around it is.
      A new type changes it.
    - A tree node is made from the node that the rule was applied to. The replacement of one of its
      children changes it.

    A subtree that a rule only moved is followed by its identity, and that rule is not listed. An
    object that the input has in several places, such as a SymPy symbol, may be traced to any of
    them.
    """

    place: Any
    links: tuple[Link, ...]
    source: Any
    is_complete: bool
    """`source` is in the input. If not, it is as far back as the trace kept every step."""

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links)

    def __repr__(self) -> str:
        rules = ", ".join(link.rule for link in self.links) or "no rewrite"
        return f"<Origin of {self.place.ir_describe()}: {rules}>"

    def __str__(self) -> str:
        end = "in the input" if self.is_complete else "earlier steps were not kept; by then"
        lines = [self.place.ir_describe(), *self.links, f"{end}: {self.source.ir_describe()}"]
        return "\n  ".join(map(str, lines))


def origin(timeline: Timeline, place: Any) -> Origin:
    """The past of a place in any version that was kept, or of a bare node of the last tree."""
    if not timeline:
        raise ValueError("the trace kept no rewrites, so it holds no program")
    last = timeline[-1][1].after
    if isinstance(last, Cursor) and not hasattr(place, "ir_version"):
        place = place_of(place, last)
    if isinstance(place, Cursor):
        trail: PathTrail | SlotTrail = PathTrail(place)
    elif isinstance(last, Cursor) or is_op(last):
        from .ssa import SlotTrail  # here, so that other IRs do not load MLIR

        trail = SlotTrail(place)
    else:
        raise TypeError(f"origin() supports only trees and MLIR, not {type(last).__name__}")

    links, step, source, earliest = [], place.ir_version.step, place, None
    for number, rewrite in reversed(timeline):
        if rewrite.after.ir_version.step is step:
            earliest, step = rewrite, rewrite.before.ir_version.step
            if how := trail.undo(rewrite):
                links.append(Link(number, how, rewrite, trail.place_in(rewrite.before)))
    first_number, first = timeline[0]
    if earliest is not None:
        source = trail.place_in(earliest.before)
    elif all(rewrite.before.ir_version.step is not step for _, rewrite in timeline):
        raise ValueError(f"{place.ir_describe()} is not in a version that this trace kept")
    is_complete = not step.count or (first_number == 1 and step is first.before.ir_version.step)
    return Origin(place, tuple(links), source, is_complete)
