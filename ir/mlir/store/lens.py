"""`Lens`: a view of a version, which can record or alter what a rule reads through it."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING, Any, Self

from .table import Table
from .version import Program

if TYPE_CHECKING:
    from ...core.events import ListenerSet
    from ...core.history import Labels


class Lens(Program):
    """It forwards each read to `inner`. Edits are made to the version under all lenses."""

    __slots__ = ("inner",)

    def __init__(self, inner: Program) -> None:
        self.inner = inner
        self.step = inner.step
        self.labels = inner.labels
        self.listeners = inner.listeners
        self.size = inner.size
        self.preamble = inner.preamble

    @property
    def table(self) -> Table:  # type: ignore[override]
        return self.plain().table

    def but(self, labels: Labels, listeners: ListenerSet | None) -> Self:
        lens = copy(self)
        Lens.__init__(lens, self.inner.but(labels, listeners))
        return lens

    def __copy__(self) -> Self:
        lens = object.__new__(type(self))
        for name in type(self).__slots__:
            setattr(lens, name, getattr(self, name))
        return lens

    def plain(self) -> Program:
        return self.inner.plain()

    def node(self, slot: int) -> Any:
        return self.inner.node(slot)

    def content(self, slot: int) -> Any:
        return self.inner.content(slot)

    def links(self, slot: int) -> Any:
        return self.inner.links(slot)

    def uses(self, slot: int) -> Any:
        return self.inner.uses(slot)
