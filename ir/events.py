"""What listeners hear."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from .failure import Failure
    from .handle import Handle
    from .rewrites import Rewrite

Kind: TypeAlias = Literal["replace", "erase", "insert", "modify", "erase_block"]

Finish: TypeAlias = "Callable[[Any, Any], Handle]"
"""Given a rule's place and its result, adds the edits that go with every rewrite."""


class Event:
    """One thing that an edit did. `before` and `after` are handles, so whole programs."""

    __slots__ = ("kind", "rule", "within")

    kind: Kind
    rule: str
    """The name of the rule that made the edit."""
    within: tuple[str, ...]
    """The strategy and the passes that were running, outermost first."""

    @property
    def before(self) -> Handle:
        """The op or node as it was. For an insertion, the place where the edit was made."""
        raise NotImplementedError

    @property
    def after(self) -> Handle:
        """What is there now. It is vacant if nothing is."""
        raise NotImplementedError

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Event {self}>"


class Listener:
    """Hears the edits that a strategy keeps. Override the methods that you need.

    Replacing an op sends, in order: `on_insert` for each new op, `on_modify` for each user,
    `on_replace`, and `on_erase` for everything in the op and for the op itself. An edit to a tree
    sends `on_replace` alone.
    """

    def on_replace(self, event: Event) -> None:
        """Something took the place of `event.before`."""

    def on_erase(self, event: Event) -> None:
        """`event.before` is gone. Users come before definitions, and children before parents."""

    def on_insert(self, event: Event) -> None:
        """`event.after` is a new op."""

    def on_modify(self, event: Event) -> None:
        """An op was moved, or its operands, attributes, types, successors or blocks changed."""

    def on_erase_block(self, event: Event) -> None:
        """A block of the op `event.before` is gone, after all its ops. `event.block` is it."""

    def on_rewrite(self, rewrite: Rewrite) -> None:
        """One application of a rule is complete. It follows the events of its edits."""

    def on_pass_start(self, name: str, place: Handle) -> None:
        """A pass began here. Like an edit, it is heard in its turn, and only if it is kept."""

    def on_pass_end(self, name: str, place: Handle) -> None:
        """The pass of the last unanswered `on_pass_start` ended, and left this."""

    def _enter(self, stage: Any, title: str) -> None:
        """A pass or a nested pipeline is about to run. This is live, for clocks and checks."""

    def _leave(self, stage: Any, outcome: Handle | Failure) -> None:
        """The stage of the last unanswered `_enter` has run."""

    def on_attempt(self, rule: str, place: Handle) -> None:
        """A rule is about to be tried. This is live: the branch may yet be dropped."""

    def on_success(self, rule: str, result: Handle) -> None:
        """The rule of the last unanswered `on_attempt` applied. This too is live."""

    def _vet(self, rule: Any, place: Handle, result: Handle) -> None:
        """`on_success`, for the engine's own checks, which need the rule itself."""
        self.on_success(rule.name, result._heard_by(None))

    def on_failure(self, rule: str, failure: Failure) -> None:
        """The rule of the last unanswered `on_attempt` did not apply."""


class Call:
    """The outermost call of a strategy, which delivers the events of the calls inside it."""

    __slots__ = ("has_notices", "is_heard", "is_running", "raised")

    def __init__(self) -> None:
        self.is_running = True
        self.is_heard = self.has_notices = False
        self.raised: tuple[BaseException, Handle] | None = None
        """An exception on its way out, and how far the innermost call had got."""


class Audience:
    """The listeners in force at some point of a call, sorted by what they want to hear."""

    __slots__ = (
        "call",
        "finish",
        "followers",
        "hooks",
        "instruments",
        "listeners",
        "watchers",
        "within",
    )

    def __init__(
        self, call: Call, listeners: Iterable[Listener] = (), finish: Finish | None = None
    ) -> None:
        self.call = call
        self.finish = finish
        self.within: tuple[str, ...] = ()
        self.listeners = tuple({id(listener): listener for listener in listeners}.values())
        kinds = "replace", "erase", "insert", "modify", "erase_block", "rewrite"
        self.hooks = {
            kind: [getattr(listener, f"on_{kind}") for listener in found]
            for kind in kinds
            if self.listeners and (found := self._overriding(f"on_{kind}"))
        }
        self.watchers = self._overriding("on_attempt", "on_success", "on_failure", "_vet")
        self.followers = self._overriding("on_pass_start", "on_pass_end")
        self.instruments = self._overriding("_enter", "_leave")
        call.is_heard |= bool(self.hooks or self.followers)

    def _overriding(self, *hooks: str) -> list[Listener]:
        return [
            listener
            for listener in self.listeners
            if any(
                getattr(getattr(listener, hook), "__func__", None) is not getattr(Listener, hook)
                for hook in hooks
            )
        ]

    def joined_by(self, listeners: Iterable[Listener]) -> Audience:
        if not (listeners := as_listeners(listeners)):
            return self
        joined = Audience(self.call, (*self.listeners, *listeners), self.finish)
        joined.within = self.within
        return joined

    def inside(self, name: str) -> Audience:
        """The audience for the parts of a named strategy, whose events are `within` it."""
        inner = copy(self)
        inner.within = (*self.within, name)
        return inner


def as_listeners(listeners: Iterable[Listener]) -> tuple[Listener, ...]:
    found = (listeners,) if isinstance(listeners, Listener) else tuple(listeners)
    for listener in found:
        if not isinstance(listener, Listener):
            raise TypeError(f"a listener must be an instance of Listener, not {listener!r}")
    return found
