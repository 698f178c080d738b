"""What values, blocks and regions have in common."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

from ..failure import Failure
from ..handle import Handle
from .nodes import Tombstone
from .version import Program


class Part:
    """A part of one version of a program. It equals the same part in any other version."""

    __slots__ = ("_slot", "_version")

    def __init__(self, version: Program, slot: int) -> None:
        self._version = version
        self._slot = slot

    def track(self, later: Handle | Failure) -> Self | Failure:
        """This in the version of `later`, or what replaced it, or a `Failure` that says why not."""
        if isinstance(later, Failure):
            return later
        version: Any = later._version
        if not version.step.descends_from(self._version.step):
            return Failure(f"the version given does not descend from that of {self._describe()}")
        slot = self._slot
        while type(node := version.content(slot)) is Tombstone:
            if not (slot := node.value):
                return Failure(f"{self._describe()} was erased, by {node.step.author}")
        return type(self)(version, slot)

    def _in(self, version: Any) -> Self:
        return type(self)(version, self._slot)

    @property
    def _identity(self) -> tuple[int, object]:
        return self._slot, self._version.content(self._slot).born

    @abstractmethod
    def _describe(self) -> str: ...

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and self._slot == other._slot
            and (self._version is other._version or self._identity == other._identity)
        )

    def __hash__(self) -> int:
        return self._slot
