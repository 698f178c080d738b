"""Events, and the listeners that receive them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from .failure import Failure
    from .handle import AnyHandle, Handle
    from .rewrite import Rewrite

Kind: TypeAlias = Literal["replace", "erase", "insert", "modify", "erase_block"]

Finish: TypeAlias = "Callable[[Any, Any], Handle]"
"""A function of a rule's place and result, which adds further edits to every rewrite."""


class Event:
    """One thing that an edit did. `before` and `after` are handles, and so hold whole programs."""

    __slots__ = ("kind", "rule", "within")

    kind: Kind
    rule: str
    """The name of the rule that made the edit."""
    within: tuple[str, ...]
    """The strategy and the passes that were running, outermost first."""

    @property
    def before(self) -> AnyHandle:
        """The op or node as it was. For an insertion, the place where the edit was made."""
        raise NotImplementedError

    @property
    def after(self) -> AnyHandle:
        """What is there now. The handle is vacant if nothing is."""
        raise NotImplementedError

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Event {self}>"


class Listener:
    """Receives the edits that a strategy keeps. Override the methods that you need.

    Replacing an op sends, in order: `on_insert` for each new op, `on_modify` for each user,
    `on_replace`, and `on_erase` for everything in the op and for the op itself. In a tree, a splice
    does the same for the nodes in the sequence, and any other edit sends only `on_replace`.

    `on_attempt`, `on_success` and `on_failure` are *live*: they are called at once, even in a
    branch that is later dropped. The others are called only for what is kept.
    """

    def on_replace(self, event: Event) -> None:
        """Something took the place of `event.before`."""

    def on_erase(self, event: Event) -> None:
        """`event.before` was erased. Users come before definitions, and children before parents."""

    def on_insert(self, event: Event) -> None:
        """`event.after` is a new op, or a new item of a sequence in a tree."""

    def on_modify(self, event: Event) -> None:
        """An op was moved, or its operands, attributes, types, successors or blocks changed."""

    def on_erase_block(self, event: Event) -> None:
        """`event.block`, a block of the op `event.before`, was erased, after all its ops."""

    def on_rewrite(self, rewrite: Rewrite) -> None:
        """One application of a rule is complete. This follows the events of its edits."""

    def on_pass_start(self, name: str, place: AnyHandle) -> None:
        """A pass started at `place`."""

    def on_pass_end(self, name: str, place: AnyHandle) -> None:
        """The innermost running pass ended, and returned `place`."""

    def on_attempt(self, rule: str, place: AnyHandle) -> None:
        """A rule is about to be tried at `place`."""

    def on_success(self, rule: str, result: AnyHandle) -> None:
        """The innermost running rule applied."""

    def on_failure(self, rule: str, failure: Failure) -> None:
        """The innermost running rule did not apply."""


class Instrument(Listener):
    """A listener with further live hooks, for the library's own timers and checks."""

    def before_run(self, start: Handle) -> None:
        """A strategy that this listener is attached to is about to run."""

    def before_stage(self, stage: Any, title: str) -> None:
        """A pass or a nested pipeline is about to run."""

    def after_stage(self, stage: Any, outcome: Handle | Failure) -> None:
        """The innermost running pass or nested pipeline ended."""

    def after_rule(self, rule: Any, place: Handle, result: Handle) -> None:
        """Called instead of `on_success`, with the `Rule` itself and the place where it ran."""
        self.on_success(rule.name, result.ir_with_listeners(None))


class Call:
    """The outermost call of a strategy. It delivers the events of the calls nested in it."""

    __slots__ = ("has_listeners", "has_notices", "is_running", "raised")

    def __init__(self) -> None:
        self.is_running = True
        self.has_listeners = self.has_notices = False
        self.raised: tuple[BaseException, Handle] | None = None
        """An exception that is propagating, and the last handle of the innermost call."""


class ListenerSet:
    """The listeners in force at some point of a call, sorted by the hooks that they override."""

    __slots__ = (
        "call",
        "finish",
        "hooks",
        "instruments",
        "members",
        "pass_listeners",
        "watchers",
        "within",
    )

    def __init__(
        self, call: Call, listeners: Iterable[Listener] = (), finish: Finish | None = None
    ) -> None:
        self.call = call
        self.finish = finish
        self.within: tuple[str, ...] = ()
        self.members = tuple({id(listener): listener for listener in listeners}.values())
        kinds = "replace", "erase", "insert", "modify", "erase_block", "rewrite"
        self.hooks = {
            kind: [getattr(listener, f"on_{kind}") for listener in found]
            for kind in kinds
            if self.members and (found := self._overriding(f"on_{kind}"))
        }
        self.watchers = self._overriding("on_attempt", "on_success", "on_failure", "after_rule")
        self.pass_listeners = self._overriding("on_pass_start", "on_pass_end")
        self.instruments = [each for each in self.members if isinstance(each, Instrument)]
        call.has_listeners |= bool(self.hooks or self.pass_listeners)

    def _overriding(self, *hooks: str) -> list[Listener]:
        def overrides(listener: Listener, hook: str) -> bool:
            base = Instrument if isinstance(listener, Instrument) else Listener
            default = getattr(base, hook, None)
            return (
                bool(default) and getattr(getattr(listener, hook), "__func__", None) is not default
            )

        return [each for each in self.members if any(overrides(each, hook) for hook in hooks)]

    def joined_by(self, listeners: Iterable[Listener]) -> ListenerSet:
        """This set, with more listeners."""
        if not (listeners := as_listeners(listeners)):
            return self
        joined = ListenerSet(self.call, (*self.members, *listeners), self.finish)
        joined.within = self.within
        return joined

    def inside(self, name: str) -> ListenerSet:
        """This set, for events that are `within` the strategy or pass called `name`."""
        inner = copy(self)
        inner.within = (*self.within, name)
        return inner


def as_listeners(listeners: Iterable[Listener]) -> tuple[Listener, ...]:
    found = (listeners,) if isinstance(listeners, Listener) else tuple(listeners)
    for listener in found:
        if not isinstance(listener, Listener):
            raise TypeError(f"a listener must be an instance of Listener, not {listener!r}")
    return found
