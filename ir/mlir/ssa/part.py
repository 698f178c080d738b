"""What values, blocks and regions have in common."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Self

from ...core.failure import Failure
from ...core.handle import Handle
from ..store.nodes import Tombstone
from ..store.version import Program


class Part:
    """A part of one version of a program. It equals the same part in any other version."""

    __slots__ = ("ir_slot", "ir_version")

    def __init__(self, version: Program, slot: int) -> None:
        self.ir_version = version
        self.ir_slot = slot

    def track(self, later: Handle | Failure) -> Self | Failure:
        """This in the version of `later`, or what replaced it, or a `Failure` that says why not."""
        if isinstance(later, Failure):
            return later
        version: Any = later.ir_version
        if not version.step.descends_from(self.ir_version.step):
            return Failure(f"the version given does not descend from that of {self.ir_describe()}")
        slot = self.ir_slot
        while type(node := version.content(slot)) is Tombstone:
            if not (slot := node.value):
                return Failure(f"{self.ir_describe()} was erased, by {node.step.author}")
        return type(self)(version, slot)

    def ir_with_version(self, version: Any) -> Self:
        return type(self)(version, self.ir_slot)

    @property
    def _identity(self) -> tuple[int, object]:
        return self.ir_slot, self.ir_version.content(self.ir_slot).born

    @abstractmethod
    def ir_describe(self) -> str: ...

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and self.ir_slot == other.ir_slot
            and (self.ir_version is other.ir_version or self._identity == other._identity)
        )

    def __hash__(self) -> int:
        return self.ir_slot
