"""The loop that runs a strategy on an explicit stack."""

from __future__ import annotations

from collections.abc import Iterable
from types import GeneratorType
from typing import TYPE_CHECKING, Any, TypeAlias

from ..ir.core.dispatch import Dispatcher
from ..ir.core.events import Call, Listener, ListenerSet, as_listeners
from ..ir.core.failure import Failure
from ..ir.core.garbage import defer_gc
from ..ir.core.handle import Handle
from ..ir.core.notices import without_notices
from .budget import Budget

if TYPE_CHECKING:
    from .core import Result, Strategy

_Stack: TypeAlias = "list[tuple[Any, Strategy, Handle]]"
"""For each running combinator: its generator's `send`, the combinator, and its place."""


def call(
    strategy: Strategy, start: Handle, listeners: Iterable[Listener], max_steps: int | None
) -> Result:
    """Run a strategy. If a rule is the caller, the outermost call delivers the events."""
    outer, dispatcher = start.ir_version.listeners, None
    if outer is not None and outer.call.is_running:
        active = outer.joined_by(listeners)
    else:
        active, dispatcher = ListenerSet(Call(), as_listeners(listeners)), Dispatcher(start)
        # A handle from an event may still have the notices of its own run.
        start, outer = without_notices(start), None
        for instrument in active.instruments:
            instrument.before_run(start)
    try:
        with defer_gc:
            budget = Budget(start, max_steps)
            result = _run(strategy, start.ir_with_listeners(active), budget, active, dispatcher)
    finally:
        active.call.is_running = dispatcher is None
    if not result:
        return result
    if dispatcher is not None and active.call.has_notices:
        result = without_notices(result)
        if result == start and result.ir_version.labels == start.ir_version.labels:
            return start
    if result == start and result.ir_version.labels is start.ir_version.labels:
        return start
    return result.ir_with_listeners(outer)


def _run(
    strategy: Strategy,
    here: Handle,
    budget: Budget,
    listeners: ListenerSet,
    dispatcher: Dispatcher | None,
) -> Result:
    call = listeners.call
    stack: _Stack = []
    # This many frames at the bottom of the stack are infallible. While there are no others, no
    # edit can be dropped any more, so events are delivered at once.
    infallible = 0
    # While the strategy that events are `within` runs: the listeners outside it, and its depth.
    outside: ListenerSet | None = None
    named_at = 0
    try:
        while True:  # apply `strategy` at `here`
            budget.work += 1
            if budget.work > budget.check_at_work:
                budget.depth = len(stack)
                budget.check(here)
            if call.has_listeners and outside is None and (name := _title(strategy, here, stack)):
                outside, named_at = here.ir_version.listeners or listeners, len(stack)
                here = here.ir_with_listeners(outside.inside(name))
            place = here
            outcome: Any = strategy._apply(here, budget)
            if type(outcome) is GeneratorType:
                if infallible == len(stack):
                    infallible += strategy.guarantees.infallible or strategy.infallible_once_begun
                stack.append((outcome.send, strategy, here))
                outcome = None
            while True:  # pass `outcome` down the stack, until a combinator yields
                if outside is not None and len(stack) == named_at:
                    outcome, outside = outcome and outcome.ir_with_listeners(outside), None
                if type(outcome) is Failure:
                    here = place
                    if outcome.strategy is not strategy:
                        outcome = outcome.attributed_to(strategy, place)
                elif outcome is not None:
                    here = outcome
                    if call.has_listeners and dispatcher is not None and infallible >= len(stack):
                        dispatcher.deliver(here, call)
                if not stack:
                    return outcome  # type: ignore[no-any-return]
                try:
                    request = stack[-1][0](outcome)
                except StopIteration as done:
                    outcome = done.value
                    _, strategy, place = stack.pop()
                    if type(outcome) is not Failure and not isinstance(outcome, Handle):
                        wanted = "a combinator returns a handle or a Failure"
                        raise TypeError(f"{strategy} returned {outcome!r}: {wanted}") from None
                    if infallible > len(stack):
                        infallible -= 1
                    continue
                try:
                    _ = request[0]._apply, request[1].ir_version
                    strategy, here = request
                except (AttributeError, LookupError, TypeError, ValueError):
                    wanted = "a combinator yields a strategy (see as_strategy) and a handle"
                    raise TypeError(f"{stack[-1][1]} yielded {request!r}: {wanted}") from None
                break
    except BaseException as error:
        if call.raised is None or call.raised[0] is not error:
            call.raised = error, here
        if dispatcher is not None:
            reached, call.raised = call.raised[1], None
            if call.has_listeners and not dispatcher.is_delivering:
                dispatcher.deliver(reached, call)
        raise


def _title(strategy: Strategy, here: Handle, stack: _Stack) -> str:
    """The name for `Event.within`: the outermost running strategy that is not a connector."""
    listeners = here.ir_version.listeners
    if strategy.is_connector or (listeners and listeners.within):
        return ""
    # A driver with listeners of its own is already on the stack when they are attached.
    name = str(next((each for _, each, _ in stack if not each.is_connector), strategy))
    return name if len(name) <= 80 else f"{name[:77]}..."
