"""Ordering failed attempts and dropped rewrites among the rewrites that are kept."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, NamedTuple

from ...ir.core.events import Call
from ...ir.core.failure import Failure
from ...ir.core.handle import Handle
from ...ir.core.history import MID_REWRITE
from ...ir.core.rewrite import Rewrite


class FailedAttempt(NamedTuple):
    """A rule that did not apply. The first three fields have the same names as in `Rewrite`."""

    rule: str
    within: tuple[str, ...]
    place: Handle
    failure: Failure


class PendingEntries:
    """Queues each successful rewrite until it is known to be kept or dropped.

    Failed attempts wait in the same queue, so that the trace is in the order of execution.
    """

    def __init__(self, release: Callable[[Rewrite | FailedAttempt], None]) -> None:
        self._release = release
        self._waiting: OrderedDict[object, tuple[Call, Rewrite | FailedAttempt]] = OrderedDict()
        """The key of a rewrite is the `Step` of its last edit."""

    def succeeded(self, rule: Any, place: Handle, result: Handle) -> None:
        edits = []
        for step in reversed(list(result.ir_version.step.back_to(place.ir_version.step))):
            if step.events is not None:
                edits.append(step.events)
                if step.events.pending != MID_REWRITE:
                    rewrite = Rewrite(step.rule or rule.name, edits, not step.events.pending)
                    # The rules that this one called have reported their own edits.
                    self._waiting.setdefault(step, (step.events.listeners.call, rewrite))
                    edits = []

    def failed(self, rule: str, failure: Failure) -> None:
        place = failure.place
        assert place is not None
        listeners = place.ir_version.listeners
        assert listeners is not None
        attempt = FailedAttempt(rule, listeners.within, place.ir_with_listeners(None), failure)
        self._waiting[object()] = listeners.call, attempt
        self.flush()

    def kept(self, rewrite: Rewrite) -> None:
        """Release the entries that came before this kept rewrite and did not lead to it."""
        last, call = rewrite.after.ir_version.step, rewrite.ir_edits[-1].listeners.call

        def is_past(other: Call, item: Rewrite | FailedAttempt) -> bool:
            if other is not call:
                return not other.is_running
            reached = item.place if isinstance(item, FailedAttempt) else item.after
            return not reached.ir_version.step.descends_from(last)

        own = list(last.back_to(rewrite.before.ir_version.step))
        for step in own[1:]:
            self._waiting.pop(step, None)
        self._release_while(is_past)
        self._waiting.pop(last, None)

    def flush(self) -> None:
        """Release the failures at the front of the queue, and the entries of finished runs."""
        self._release_while(lambda call, it: isinstance(it, FailedAttempt) or not call.is_running)

    def _release_while(self, is_ready: Callable[[Call, Rewrite | FailedAttempt], bool]) -> None:
        while self._waiting and is_ready(*next(iter(self._waiting.values()))):
            self._release(self._waiting.popitem(last=False)[1][1])
