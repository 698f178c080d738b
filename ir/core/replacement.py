"""The event of an edit that replaces one place."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .events import Event, ListenerSet

if TYPE_CHECKING:
    from .handle import Handle


class Replacement(Event):
    """A `replace` event. As its edit's only event, it is also that edit's `PendingEvents`."""

    __slots__ = ("_after", "_before", "listeners", "matched", "pending")

    def __init__(self, listeners: ListenerSet, before: Handle, after: Handle) -> None:
        self.kind = "replace"
        self.within = listeners.within
        self.listeners = listeners
        self.matched: Handle | None = None
        self.pending = 0
        self._before = before.ir_with_listeners(None)
        self._after = after.ir_with_listeners(None)

    @property
    def before(self) -> Handle:
        return self._before

    @property
    def after(self) -> Handle:
        return self._after

    def events_of(self, rule: str) -> Iterator[Event]:
        yield self

    def deliver(self, rule: str) -> None:
        self.rule = rule
        for hook in self.listeners.hooks.get(self.kind, ()):
            hook(self)

    def __str__(self) -> str:
        return f"{self.rule}: replace {self.before.ir_describe()} with {self.after.ir_describe()}"
