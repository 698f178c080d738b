"""Delivering events to listeners."""

from __future__ import annotations

from .events import Call
from .handle import Handle
from .history import MID_REWRITE
from .notices import undelivered
from .rewrite import Rewrite


class Dispatcher:
    """Delivers the events and notices of one call, in order and once each."""

    __slots__ = ("delivered", "is_delivering")

    def __init__(self, start: Handle) -> None:
        self.delivered = start.ir_version.step
        self.is_delivering = False

    def deliver(self, here: Handle, call: Call) -> None:
        """Deliver everything up to the version of `here`, which can no longer be dropped."""
        latest = here.ir_version.step
        notices = undelivered(here) if call.has_notices else None
        if latest is self.delivered and not notices:
            return
        steps = [latest] if latest.previous is self.delivered else latest.back_to(self.delivered)
        self.delivered, self.is_delivering = latest, True
        edits = []
        for step in reversed(list(steps)):
            while notices and notices[-1].count < step.count:
                notices.pop().deliver()
            events, step.events = step.events, None
            if events is not None:
                events.deliver(rule := step.rule or "unnamed")
                if hooks := events.listeners.hooks.get("rewrite"):
                    edits.append(events)
                    if events.pending != MID_REWRITE or step is latest:
                        rewrite, edits = Rewrite(rule, edits, not events.pending), []
                        for hook in hooks:
                            hook(rewrite)
        while notices:
            notices.pop().deliver()
        self.is_delivering = False
