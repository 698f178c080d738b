"""One version of an SSA program."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from attrs import field, frozen

from ...core.history import NO_LABELS, Labels, Step, Version
from .table import Table, from_items

if TYPE_CHECKING:
    from ...core.events import ListenerSet
    from ..attributes import Attribute, Type

ROOT = 1
"""The slot of the outermost op."""


@frozen
class Sections:
    """The texts of a file's `{-# ... #-}` sections. They may be too large to copy."""

    ranges: tuple[tuple[str, int, int], ...] = ()
    """Each as a text, with its start and its end there."""

    def __iter__(self) -> Iterator[str]:
        return (text[start:end] for text, start, end in self.ranges)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sections, (tuple((text, 0, len(text)) for text in self),)


@frozen
class Preamble:
    """What a file holds beside its ops."""

    aliases: tuple[tuple[str, Attribute | Type], ...] = ()
    """Each alias, with its `#` or `!`, in the order of definition."""
    metadata: Sections = Sections()
    generic: tuple[str, ...] = ()
    """The prefixes of the ops that stay in generic syntax, because the file has them only so."""
    resources: frozenset[str] = frozenset()
    """The names of the blobs that the file's `dense_resource` attributes use."""
    symbols: dict[int, Any] = field(factory=dict, eq=False, repr=False, init=False)
    """Hints for `symbols.lookup`, which all versions share. No result depends on them."""
    analyses: dict[str, Any] = field(factory=dict, eq=False, repr=False, init=False)
    """Each analysis's last result, and the table that it is for. No result depends on it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Preamble, (self.aliases, self.metadata, self.generic, self.resources)


class Program(Version):
    """A table of nodes. Slots below `size` are taken."""

    __slots__ = ("preamble", "size", "table")

    def __init__(
        self,
        step: Step,
        labels: Labels,
        listeners: ListenerSet | None,
        table: Table,
        size: int,
        preamble: Preamble,
    ) -> None:
        self.step = step
        self.labels = labels
        self.listeners = listeners
        self.table = table
        self.size = size
        self.preamble = preamble

    @staticmethod
    def from_nodes(nodes: list[Any], preamble: Preamble) -> Program:
        """The first version of a program, with `nodes[i]` in slot `i` and its module at `ROOT`."""
        return Program(Step(), NO_LABELS, None, from_items(nodes), len(nodes), preamble)

    def but(self, labels: Labels, listeners: ListenerSet | None) -> Self:
        return type(self)(self.step, labels, listeners, self.table, self.size, self.preamble)

    def node(self, slot: int) -> Any:
        """The node in a slot."""
        return self.table[slot >> 12][slot >> 6 & 63][slot & 63]

    # These return the same node, but the caller promises to read only some of its fields. A
    # `ReadTracker` records which, so that a failed rule is retried only when those change.
    content = node
    """What it is: its head, operands, regions, successors, type, arguments, name or location."""
    links = node
    """Where it is: its parent, neighbours, order, first or last."""
    uses = node
    """Its `users`."""

    def plain(self) -> Program:
        """This version, without any `Lens`.

        A `ReadTracker` must then assume that the rule has read everything.
        """
        return self
