"""Versions of a program, and the log of the edits that led to each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias

if TYPE_CHECKING:
    from .events import Event, ListenerSet
    from .handle import Handle


class PendingEvents(Protocol):
    """The events of one edit, until they are delivered. It holds the programs before and after."""

    matched: Handle | None
    """Where the rule that made the edit was applied. It is filled in when the rule returns."""
    pending: int
    """`MID_RULE` or `MID_REWRITE`, or 0 if no rule had more edits to make."""

    @property
    def listeners(self) -> ListenerSet: ...
    @property
    def before(self) -> Handle: ...
    @property
    def after(self) -> Handle: ...
    def events_of(self, rule: str) -> Iterator[Event]: ...
    def deliver(self, rule: str) -> None: ...


MID_RULE, MID_REWRITE = 1, 2
"""Marks for an edit that is not the last of its rule. `MID_REWRITE`: the same rule made the next
edit too. `MID_RULE`: a rule that was running, perhaps an outer one, made more edits later."""


class Step:
    """One edit, linked to the one before. A program's first version has a step of its own.

    `where` says what was edited, in the IR's own terms. `rule` is filled in when the rule that made
    the edit returns. `events` is set only if there are listeners, and only until delivery.
    """

    __slots__ = ("count", "events", "jump", "previous", "rule", "where")

    def __init__(self, previous: Step | None = None, where: Any = None) -> None:
        self.previous = previous
        self.where = where
        self.rule: str | None = None
        self.events: PendingEvents | None = None
        # Skew-binary jump pointers (Myers, 1983) reach any earlier step in O(log n) moves.
        self.jump: Step | None = previous
        if previous is None:
            self.count: int = 0
            return
        self.count = (count := previous.count) + 1
        if (near := previous.jump) is not None and (far := near.jump) is not None:
            self.jump = far if count + far.count == 2 * near.count else previous

    def descends_from(self, earlier: Step) -> bool:
        step: Step | None = self
        while step is not None and step.count > earlier.count:
            jump = step.jump
            step = jump if jump is not None and jump.count >= earlier.count else step.previous
        return step is earlier

    def back_to(self, earlier: Step) -> Iterator[Step]:
        """The steps after `earlier`, latest first."""
        step: Step | None = self
        while step is not None and step.count > earlier.count:
            yield step
            step = step.previous

    @property
    def author(self) -> str:
        """The rule that made the edit, for messages."""
        return f"rule '{self.rule}'" if self.rule else "an edit outside any rule"


Labels: TypeAlias = Mapping[str, Any]
NO_LABELS: Labels = {}


def relabelled(labels: Any, name: str, target: object) -> Labels:
    """The labels, with `name` for `target`. If that is None, there is no such label."""
    from pyrsistent import pmap  # late, since most runs set no label

    persistent = labels or pmap()
    changed: Labels = persistent.discard(name) if target is None else persistent.set(name, target)
    return changed


class Version:
    """What all handles into one version of a program share: its history, labels and listeners.

    An IR of your own only passes it from one handle to another.
    """

    __slots__ = ("labels", "listeners", "step")

    def __init__(
        self, step: Step, labels: Labels = NO_LABELS, listeners: ListenerSet | None = None
    ) -> None:
        self.step = step
        self.labels = labels
        self.listeners = listeners
        """The listeners for the events of edits to this version. None outside a strategy's run."""

    def but(self, labels: Labels, listeners: ListenerSet | None) -> Self:
        """The same program, with other labels or other listeners."""
        return type(self)(self.step, labels, listeners)
