"""The one event of trees. It is its own news: see `history.News`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..events import Audience, Event
from .preview import preview

if TYPE_CHECKING:
    from .cursor import Cursor


class Replacement(Event):
    __slots__ = ("_after", "_before", "audience")

    def __init__(self, audience: Audience, before: Cursor, after: Cursor) -> None:
        self.kind = "replace"
        self.within = audience.within
        self.audience = audience
        self._before = before
        self._after = after

    @property
    def before(self) -> Cursor:
        return self._before

    @property
    def after(self) -> Cursor:
        return self._after

    def events_of(self, rule: str) -> Iterator[Event]:
        yield self

    def tell(self, rule: str) -> None:
        self.rule = rule
        for hook in self.audience.hooks.get("replace", ()):
            hook(self)

    def __str__(self) -> str:
        return f"{self.rule}: replace {self._before._describe()} with {preview(self._after._node)}"
