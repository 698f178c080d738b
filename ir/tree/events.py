"""What listeners hear of an edit to a tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.events import Event, Kind, ListenerSet
from ..core.replacement import Replacement
from .preview import preview


class TreeEvent(Replacement):
    __slots__ = ()

    def __str__(self) -> str:
        if self.kind == "insert":
            return f"{self.rule}: insert {self.after.ir_describe()}"
        new = f" with {preview(self.after.ir_subject)}" if self.kind == "replace" else ""
        return f"{self.rule}: {self.kind} {self.before.ir_describe()}{new}"


class SpliceEvents(Replacement):
    """As on MLIR: each new node is inserted, and then the old one is replaced and erased."""

    __slots__ = ("_events",)

    def __init__(self, listeners: ListenerSet, before: Any, after: Any, made: list[Any]) -> None:
        super().__init__(listeners, before, after)
        step = after.ir_version.step
        new = [
            place for place in made if not (step.is_kept and place.ir_path[1] == step.landing[1])
        ]
        happened: list[tuple[Kind, Any]] = [("insert", place) for place in new]
        if step.removed and not step.is_kept:
            happened += [("replace", after), ("erase", after)] if made else [("erase", after)]
        self._events = [TreeEvent(listeners, before, place) for _, place in happened]
        for event, (kind, _) in zip(self._events, happened):
            event.kind = kind

    def events_of(self, rule: str) -> Iterator[Event]:
        return iter(self._events)

    def deliver(self, rule: str) -> None:
        for event in self._events:
            event.deliver(rule)
