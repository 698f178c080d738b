"""Running a strategy on an explicit stack, and delivering its events."""

from __future__ import annotations

from collections.abc import Iterable
from types import GeneratorType
from typing import TYPE_CHECKING, Any

from ..ir.collector import respite
from ..ir.events import Audience, Call, Listener, as_listeners
from ..ir.failure import Failure
from ..ir.handle import Handle
from ..ir.history import MID_REWRITE
from ..ir.notices import untold, without_notices
from ..ir.rewrites import Rewrite
from .budget import Budget

if TYPE_CHECKING:
    from .core import Result, Strategy


def call(
    strategy: Strategy, start: Handle, listeners: Iterable[Listener], max_steps: int | None
) -> Result:
    outer = start._version.audience
    if outer is not None and outer.call.is_running:  # a rule is calling: its caller will deliver
        audience, post = outer.joined_by(listeners), None
    else:
        audience, post, outer = Audience(Call(), as_listeners(listeners)), _Post(start), None
        start = without_notices(start)  # a handle from an event may have those of its own run
    try:
        with respite:
            budget = Budget(start, max_steps)
            result = _run(strategy, start._heard_by(audience), budget, audience, post)
    finally:
        audience.call.is_running = post is None
    if not result:
        return result
    if post is not None and audience.call.has_notices:
        result = without_notices(result)
        if result == start and result._version.labels == start._version.labels:
            return start
    if result == start and result._version.labels is start._version.labels:
        return start
    return result._heard_by(outer)


def _run(
    strategy: Strategy, here: Handle, budget: Budget, audience: Audience, post: _Post | None
) -> Result:
    call = audience.call
    stack: list[tuple[Any, Strategy, Handle]] = []
    sure = 0  # so many frames at the bottom of the stack cannot undo what those above them do
    outside: Audience | None = None  # while a strategy that events are `within` is running
    named_at = 0
    try:
        while True:
            budget.work += 1
            if budget.work > budget.next_work:
                budget.depth = len(stack)
                budget.review(here)
            if call.is_heard and outside is None and (name := _title(strategy, here, stack)):
                outside, named_at = here._version.audience or audience, len(stack)
                here = here._heard_by(outside.inside(name))
            place = here
            outcome: Any = strategy._apply(here, budget)
            if type(outcome) is GeneratorType:
                if sure == len(stack) and (strategy._sure or strategy._sure_once_begun):
                    sure += 1
                stack.append((outcome.send, strategy, here))
                outcome = None
            while True:
                if outside is not None and len(stack) == named_at:
                    outcome, outside = outcome and outcome._heard_by(outside), None
                if type(outcome) is Failure:
                    here = place
                    if outcome.strategy is not strategy:
                        outcome = outcome._from(strategy, place)
                elif outcome is not None:
                    here = outcome
                    if call.is_heard and post is not None and sure >= len(stack):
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
            if call.is_heard and not post.is_delivering:
                post.deliver(reached, call)
        raise


def _title(strategy: Strategy, here: Handle, stack: list[tuple[Any, Strategy, Handle]]) -> str:
    """What events are `within`: the outermost strategy that does more than join others up."""
    audience = here._version.audience
    if strategy._is_plumbing or (audience and audience.within):
        return ""
    # A driver with listeners of its own is heard only from inside.
    name = str(next((each for _, each, _ in stack if not each._is_plumbing), strategy))
    return name if len(name) <= 80 else f"{name[:77]}..."


class _Post:
    """Tells listeners of the edits and notices that are kept, in order and once each."""

    __slots__ = ("delivered", "is_delivering")

    def __init__(self, start: Handle) -> None:
        self.delivered = start._version.step
        self.is_delivering = False

    def deliver(self, here: Handle, call: Call) -> None:
        latest = here._version.step
        notices = untold(here) if call.has_notices else None
        if latest is self.delivered and not notices:
            return
        steps = [latest] if latest.previous is self.delivered else latest.back_to(self.delivered)
        self.delivered, self.is_delivering = latest, True
        edits = []
        for step in reversed(list(steps)):
            while notices and notices[-1].count < step.count:
                notices.pop().tell()
            news, step.news = step.news, None
            if news is not None:
                news.tell(rule := step.rule or "unnamed")
                if hooks := news.audience.hooks.get("rewrite"):
                    edits.append(news)
                    if step.pending != MID_REWRITE or step is latest:
                        rewrite, edits = Rewrite(rule, edits, not step.pending), []
                        for hook in hooks:
                            hook(rewrite)
        while notices:
            notices.pop().tell()
        self.is_delivering = False
