"""Notices: messages to listeners about something other than an edit, such as the start of a pass.

A notice is stored among a version's labels. So it is not an edit and is dropped with its branch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from .history import relabelled

if TYPE_CHECKING:
    from .handle import Handle

H = TypeVar("H", bound="Handle")

NOTICES = "\0notices"
"""The label under which a version keeps its latest notice."""


class Notice:
    """Calls of hooks, to make once the first `count` edits have been delivered."""

    __slots__ = ("arguments", "count", "hooks", "previous")

    def __init__(self, hooks: Sequence[Callable[..., None]], name: str, place: Handle) -> None:
        self.hooks = hooks
        self.arguments: tuple[Any, ...] = name, without_notices(place).ir_with_listeners(None)
        self.count = place.ir_version.step.count
        self.previous: Notice | None = place.ir_version.labels.get(NOTICES)

    def deliver(self) -> None:
        arguments, self.arguments, self.previous = self.arguments, (), None
        for hook in self.hooks:
            hook(*arguments)


def with_notice(place: H, hooks: Sequence[Callable[..., None]], name: str) -> H:
    """`place`, in a version with a notice. If it is kept, each `hook(name, place)` is called."""
    version = place.ir_version
    assert version.listeners is not None
    version.listeners.call.has_notices = True
    labels = relabelled(version.labels, NOTICES, Notice(hooks, name, place))
    return place.ir_with_version(version.but(labels, version.listeners))


def without_notices(place: H) -> H:
    version = place.ir_version
    if NOTICES not in version.labels:
        return place
    labels = relabelled(version.labels, NOTICES, None)
    return place.ir_with_version(version.but(labels, version.listeners))


def undelivered(place: Handle) -> list[Notice]:
    """The notices of a version that have not been delivered, latest first."""
    found, notice = [], place.ir_version.labels.get(NOTICES)
    while notice is not None and notice.arguments:
        found.append(notice)
        notice = notice.previous
    return found
