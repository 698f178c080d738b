"""Failed attempts and dropped branches, put in their turn among the rewrites that are kept."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, NamedTuple

from ...ir.core.events import Call
from ...ir.core.failure import Failure
from ...ir.core.handle import Handle
from ...ir.core.history import MID_REWRITE
from ...ir.core.rewrite import Rewrite


class Miss(NamedTuple):
    """A failed attempt. Its first three fields are named as a `Rewrite`'s are."""

    rule: str
    within: tuple[str, ...]
    before: Handle
    failure: Failure


class Undecided:
    """Holds each rule's success until it is kept, or it is clear that it never will be.

    Failures wait behind the successes before them, so that the trace reads in order.
    """

    def __init__(self, release: Callable[[Rewrite | Miss], None]) -> None:
        self._release = release
        self._waiting: OrderedDict[object, tuple[Call, Rewrite | Miss]] = OrderedDict()
        """A success is under the step of its last edit."""

    def succeeded(self, rule: Any, place: Handle, result: Handle) -> None:
        edits = []
        for step in reversed(list(result.ir_version.step.back_to(place.ir_version.step))):
            if step.events is not None:
                edits.append(step.events)
                if step.pending != MID_REWRITE:
                    rewrite = Rewrite(step.rule or rule.name, edits, not step.pending)
                    # The rules that this one called have reported their own edits.
                    self._waiting.setdefault(step, (step.events.listeners.call, rewrite))
                    edits = []

    def failed(self, rule: str, failure: Failure) -> None:
        place = failure.place
        assert place is not None
        listeners = place.ir_version.listeners
        assert listeners is not None
        miss = Miss(rule, listeners.within, place.ir_with_listeners(None), failure)
        self._waiting[object()] = listeners.call, miss
        self.settle()

    def kept(self, rewrite: Rewrite) -> None:
        """Let go of all that came before this rewrite and did not lead to it."""
        last, call = rewrite.after.ir_version.step, rewrite.ir_edits[-1].listeners.call

        def is_past(other: Call, item: Rewrite | Miss) -> bool:
            if other is not call:
                return not other.is_running
            reached = item.before if isinstance(item, Miss) else item.after
            return not reached.ir_version.step.descends_from(last)

        own = list(last.back_to(rewrite.before.ir_version.step))
        for step in own[1:]:
            self._waiting.pop(step, None)
        self._release_while(is_past)
        self._waiting.pop(last, None)

    def settle(self) -> None:
        """Let go of failures whose turn it is, and of whatever a finished run left behind."""
        self._release_while(lambda call, item: isinstance(item, Miss) or not call.is_running)

    def _release_while(self, is_due: Callable[[Call, Rewrite | Miss], bool]) -> None:
        while self._waiting and is_due(*next(iter(self._waiting.values()))):
            self._release(self._waiting.popitem(last=False)[1][1])
