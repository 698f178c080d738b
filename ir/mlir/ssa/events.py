"""The events of an edit to an MLIR program."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.events import Event
from ...core.handle import Handle
from ..store.naming import describe_op
from ..store.nodes import Tombstone
from ..store.traverse import replacement
from ..store.version import Program
from .op import Op
from .structure import Block
from .value import Value


class EditEvents:
    """The events of one edit. Handles are made only when a listener asks for them."""

    __slots__ = ("anchor", "events", "listeners", "matched", "new", "old", "pending")

    def __init__(
        self, old: Program, new: Program, anchor: int, events: tuple[tuple[Any, int], ...]
    ) -> None:
        assert old.listeners is not None
        self.listeners = old.listeners
        self.matched: Handle | None = None
        self.pending = 0
        self.old = old
        self.new = new
        self.anchor = anchor
        self.events = events

    @property
    def before(self) -> Op:
        return _handle(self.old, self._place)

    @property
    def after(self) -> Op:
        return _handle(self.new, replacement(self.new.node, self._place))

    @property
    def _place(self) -> int:
        """The op that was replaced, erased or else changed. A pass's anchor is only its scope."""
        for _, slot in self.events:
            if slot == self.anchor:
                return self.anchor
        for wanted in "replace", "erase", "modify":
            for kind, slot in reversed(self.events):
                if kind == wanted and slot < self.old.size:
                    return int(slot)
        return self.anchor

    def events_of(self, rule: str) -> Iterator[Event]:
        return (OpEvent(kind, rule, self, slot) for kind, slot in self.events)

    def deliver(self, rule: str) -> None:
        hooks = self.listeners.hooks
        for kind, slot in self.events:
            if kind in hooks:
                event = OpEvent(kind, rule, self, slot)
                for hook in hooks[kind]:
                    hook(event)


class OpEvent(Event):
    __slots__ = ("_edit", "_slot")

    def __init__(self, kind: Any, rule: str, edit: EditEvents, slot: int) -> None:
        self.kind = kind
        self.rule = rule
        self.within = edit.listeners.within
        self._edit = edit
        self._slot = slot

    @property
    def before(self) -> Op:
        old = self._edit.old
        return _handle(old, self._op if self._op < old.size else self._edit.anchor)

    @property
    def after(self) -> Op:
        new = self._edit.new
        return _handle(new, replacement(new.node, self._op) if self.kind == "replace" else self._op)

    @property
    def values(self) -> tuple[Value, ...]:
        """For a replacement, the values that replaced the old op's results."""
        if self.kind != "replace":
            return ()
        found = (result.track(self.after) for result in self.before.results)
        return tuple(value for value in found if value)

    @property
    def block(self) -> Block:
        """For `on_erase_block`, the block as it was."""
        if self.kind != "erase_block":
            raise AttributeError(f"only an erase_block event has a block, and this is {self.kind}")
        return Block(self.before.ir_version, self._slot)

    @property
    def _op(self) -> int:
        if self.kind != "erase_block":
            return self._slot
        old = self._edit.old
        owner: int = old.node(old.node(self._slot).parent).parent
        return owner

    def __str__(self) -> str:
        node = self._edit.new.node(self._op)
        text = f"{self.rule}: {self.kind.replace('_', ' a ')} "
        text += "of " * (self.kind == "erase_block") + describe_op(node)
        if self.kind == "replace":
            assert isinstance(node, Tombstone)
            after = self.after
            names = ", ".join(f"%{v.name}" if v.name else "a value" for v in self.values)
            text += f" with {names}" if after.is_vacant else f" with '{after.name}'"
        return text


def _handle(version: Program, slot: int) -> Op:
    # Without listeners, a strategy that a listener calls on the handle is a run of its own.
    return Op(version.but(version.labels, None), slot)
