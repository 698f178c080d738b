"""Matching up to commutativity, by showing a rule the program with operands swapped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..store.lens import Lens
from ..store.nodes import OpNode
from ..store.registry import traits
from ..store.version import Program
from .op import Op


class _Swapping(Lens):
    """Swaps the operands of the n-th commutative op that is read, if `plan[n]` is true."""

    __slots__ = ("met", "plan", "seen")

    def __init__(self, inner: Program, plan: list[bool]) -> None:
        super().__init__(inner)
        self.plan = plan
        self.met: list[bool] = []
        self.seen: dict[int, OpNode] = {}

    def content(self, slot: int) -> Any:
        if slot in self.seen:
            return self.seen[slot]
        node = self.inner.content(slot)
        if type(node) is OpNode and len(set(node.operands)) == 2 == len(node.operands):
            if traits(node.head.name).commutative:
                self.met.append(len(self.met) < len(self.plan) and self.plan[len(self.met)])
                if self.met[-1]:
                    node = node.copy()
                    node.operands = node.operands[::-1]
            self.seen[slot] = node
        return node


def commutations(op: Op) -> Iterator[Op]:
    """A depth-first search over the swaps, which are discovered as the caller reads ops."""
    plan: list[bool] = []
    while True:
        lens = _Swapping(op.ir_version, plan)
        yield Op(lens, op.ir_slot)
        plan = lens.met.copy()
        while plan and plan[-1]:
            plan.pop()
        if not plan:
            return
        plan[-1] = True
