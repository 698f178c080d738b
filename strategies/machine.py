"""Running a strategy on an explicit stack, and delivering its events."""

from __future__ import annotations

from collections.abc import Iterable
from types import GeneratorType
from typing import TYPE_CHECKING, Any

from ..ir.core.events import Call, Listener, ListenerSet, as_listeners
from ..ir.core.failure import Failure
from ..ir.core.garbage import defer_full_gc
from ..ir.core.handle import Handle
from ..ir.core.history import MID_REWRITE
from ..ir.core.notices import untold, without_notices
from ..ir.core.rewrite import Rewrite
from .budget import Budget

if TYPE_CHECKING:
    from .core import Result, Strategy


def call(
    strategy: Strategy, start: Handle, listeners: Iterable[Listener], max_steps: int | None
) -> Result:
    outer = start.ir_version.listeners
    if outer is not None and outer.call.is_running:  # a rule is calling: its caller will deliver
        listener_set, post = outer.joined_by(listeners), None
    else:
        listener_set, post, outer = ListenerSet(Call(), as_listeners(listeners)), _Post(start), None
        start = without_notices(start)  # a handle from an event may have those of its own run
    try:
        with defer_full_gc:
            budget = Budget(start, max_steps)
            result = _run(
                strategy, start.ir_with_listeners(listener_set), budget, listener_set, post
            )
    finally:
        listener_set.call.is_running = post is None
    if not result:
        return result
    if post is not None and listener_set.call.has_notices:
        result = without_notices(result)
        if result == start and result.ir_version.labels == start.ir_version.labels:
            return start
    if result == start and result.ir_version.labels is start.ir_version.labels:
        return start
    return result.ir_with_listeners(outer)


def _run(
    strategy: Strategy, here: Handle, budget: Budget, listener_set: ListenerSet, post: _Post | None
) -> Result:
    call = listener_set.call
    stack: list[tuple[Any, Strategy, Handle]] = []
    sure = 0  # so many frames at the bottom of the stack cannot undo what those above them do
    outside: ListenerSet | None = None  # while a strategy that events are `within` is running
    named_at = 0
    try:
        while True:
            budget.work += 1
            if budget.work > budget.next_work:
                budget.depth = len(stack)
                budget.review(here)
            if call.has_listeners and outside is None and (name := _title(strategy, here, stack)):
                outside, named_at = here.ir_version.listeners or listener_set, len(stack)
                here = here.ir_with_listeners(outside.inside(name))
            place = here
            outcome: Any = strategy._apply(here, budget)
            if type(outcome) is GeneratorType:
                if sure == len(stack) and (
                    strategy.guarantees.infallible or strategy.infallible_once_begun
                ):
                    sure += 1
                stack.append((outcome.send, strategy, here))
                outcome = None
            while True:
                if outside is not None and len(stack) == named_at:
                    outcome, outside = outcome and outcome.ir_with_listeners(outside), None
                if type(outcome) is Failure:
                    here = place
                    if outcome.strategy is not strategy:
                        outcome = outcome.attributed_to(strategy, place)
                elif outcome is not None:
                    here = outcome
                    if call.has_listeners and post is not None and sure >= len(stack):
                        post.deliver(here, call)
                if not stack:
                    result: Result = outcome
                    return result
                try:
                    strategy, here = stack[-1][0](outcome)
                    break
                except StopIteration as done:
                    outcome = done.value
                    _, strategy, place = stack.pop()
                    if sure > len(stack):
                        sure -= 1
    except BaseException as error:
        if call.raised is None or call.raised[0] is not error:
            call.raised = error, here
        if post is not None:
            reached, call.raised = call.raised[1], None
            if call.has_listeners and not post.is_delivering:
                post.deliver(reached, call)
        raise


def _title(strategy: Strategy, here: Handle, stack: list[tuple[Any, Strategy, Handle]]) -> str:
    """What events are `within`: the outermost strategy that does more than join others up."""
    listener_set = here.ir_version.listeners
    if strategy.is_plumbing or (listener_set and listener_set.within):
        return ""
    # A driver with listeners of its own is heard only from inside.
    name = str(next((each for _, each, _ in stack if not each.is_plumbing), strategy))
    return name if len(name) <= 80 else f"{name[:77]}..."


class _Post:
    """Tells listeners of the edits and notices that are kept, in order and once each."""

    __slots__ = ("delivered", "is_delivering")

    def __init__(self, start: Handle) -> None:
        self.delivered = start.ir_version.step
        self.is_delivering = False

    def deliver(self, here: Handle, call: Call) -> None:
        latest = here.ir_version.step
        notices = untold(here) if call.has_notices else None
        if latest is self.delivered and not notices:
            return
        steps = [latest] if latest.previous is self.delivered else latest.back_to(self.delivered)
        self.delivered, self.is_delivering = latest, True
        edits = []
        for step in reversed(list(steps)):
            while notices and notices[-1].count < step.count:
                notices.pop().tell()
            news, step.events = step.events, None
            if news is not None:
                news.deliver(rule := step.rule or "unnamed")
                if hooks := news.listeners.hooks.get("rewrite"):
                    edits.append(news)
                    if step.pending != MID_REWRITE or step is latest:
                        rewrite, edits = Rewrite(rule, edits, not step.pending), []
                        for hook in hooks:
                            hook(rewrite)
        while notices:
            notices.pop().tell()
        self.is_delivering = False
