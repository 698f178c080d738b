"""Remembering where no rule applied, so that later rounds need not ask again."""

from __future__ import annotations

from typing import Any

from ..ir.ssa.nodes import BlockNode, OpNode, ValueNode
from ..ir.ssa.version import Program


class Witness(Program):
    """A version that notes what rules read of it. Most read only what a few ops are."""

    __slots__ = ("inner", "is_limited", "seen")

    def __init__(self, inner: Program) -> None:
        self.inner, self.is_limited = inner, True
        self.seen: dict[int, Any] = {}
        self.step, self.labels, self.audience = inner.step, inner.labels, inner.audience
        self.table, self.size, self.preamble = inner.table, inner.size, inner.preamble

    def content(self, slot: int) -> Any:
        node = self.table[slot >> 15][slot >> 10 & 31][slot >> 5 & 31][slot & 31]
        self.seen[slot] = node
        return node

    def node(self, slot: int) -> Any:
        return self.plain().node(slot)

    links = uses = node

    def but(self, labels: Any, audience: Any) -> Any:
        return self.plain().but(labels, audience)

    def plain(self) -> Program:
        self.is_limited = False
        return self.inner


class Verdicts(dict[int, dict[int, Any]]):
    """For each op where no rule applied, the nodes that the rules read.

    It serves one line of versions, and rules that take no notice of locations or labels.
    """

    def note(self, op: int, witness: Witness) -> None:
        if witness.is_limited:
            self[op] = witness.seen
        witness.seen, witness.is_limited = {}, True

    def stands(self, op: int, version: Program) -> bool:
        if op not in self:
            return False
        for slot, old in self[op].items():
            new = version.node(slot)
            if new is not old and not (type(new) is type(old) and _is_alike(old, new)):
                return False
        return True


def _is_alike(old: Any, new: Any) -> bool:
    if type(old) is OpNode:
        return bool(
            old.head is new.head
            and old.operands == new.operands
            and old.successors == new.successors
            and old.regions == new.regions
        )
    if type(old) is ValueNode:
        return old.type is new.type and (old.owner, old.index) == (new.owner, new.index)
    return type(old) is BlockNode and old.arguments == new.arguments
