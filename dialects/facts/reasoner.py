"""Deriving ranges and comparisons from assumptions, and adding new assumptions."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ...ir import Op
from ...ir.mlir.store.nodes import Head, OpNode
from ...ir.mlir.store.version import Program
from .. import arith
from . import orderings, transfer
from .assumptions import UNREACHABLE, Assumptions
from .orderings import ANY, EQUAL, OUTCOMES
from .ranges import Range, full, meet, narrowed, width_of, wrapped

_MAX_DEPTH = 4
"""How many defining ops a query re-evaluates, to use facts learnt after they ran."""
_MAX_CHAIN = 16
"""How many values a query visits while it searches for a chain of comparisons."""

_SUPPORTED = {*transfer.BINARY, *transfer.CASTS, "arith.select", "arith.cmpi"}


class Reasoner:
    """Derives facts from the recorded state of the values involved, so results can be cached.

    `defined` returns the range that an op's result had at its definition, or None.
    """

    def __init__(
        self, program: Program, defined: Callable[[int], Range | None], known: Assumptions
    ) -> None:
        self.program, self.get, self.defined, self.known = program, program.content, defined, known

    def width(self, slot: int) -> int:
        return width_of(self.get(slot).type)

    def literal(self, slot: int) -> Range | None:
        node = self.get(slot)
        return _literal(node.head) if is_constant(node) else None

    def term(self, slot: int) -> int:
        literal = self.literal(slot)
        return ~literal.umin if literal else slot

    def recorded(self, slot: int) -> Range:
        # An assumed range already includes the defined one.
        found = self.literal(slot) or self.known.range(slot) or self.defined(slot)
        return found or full(self.width(slot))

    def range(self, slot: int) -> Range:
        return self.recorded(slot)

    def outcomes(self, a: int, b: int) -> int:
        """The possible orderings of two integers of the same type."""
        if a == b:
            return EQUAL
        assumed = self.known.outcomes(self.term(a), self.term(b))
        return assumed & orderings.between(self.range(a), self.range(b))

    def evaluate(self, slot: int) -> Range | None:
        """The range of a value computed from its defining op, if that is a supported integer op."""
        node = self.get(slot)
        if type(node) is not OpNode or (name := node.head.name) not in _SUPPORTED:
            return None
        if not self.width(slot) or not self.width(node.operands[0]):
            return None
        if name == "arith.cmpi":
            return orderings.as_range(
                orderings.decide(self.outcomes(*node.operands), self._true(slot))
            )
        operands = [self.range(operand) for operand in node.operands]
        if name in transfer.BINARY:
            return transfer.BINARY[name](*operands)
        if name in transfer.CASTS:
            return transfer.cast(operands[0], self.width(slot), transfer.CASTS[name])
        return transfer.select(*operands)

    def _true(self, comparison: int) -> int:
        return OUTCOMES[Op(self.program, comparison).predicate]

    # The methods below extend `known`, which stays the same object if nothing new is learnt.
    # Contradictions are ignored: such code is unreachable, so any fact holds there.

    def assume(self, condition: int, truth: bool) -> None:
        pending = [(condition, truth)]
        while pending:
            slot, truth = pending.pop()
            if not self.restrict(slot, orderings.as_range(truth)) or not self.defined(slot):
                continue
            node = self.get(slot)
            name, operands = node.head.name, node.operands
            if name == "arith.cmpi":
                outcomes = self._true(slot) if truth else ANY - self._true(slot)
                if self.width(operands[0]) == 1 and outcomes in (EQUAL, ANY - EQUAL):
                    pending += self._other(operands, lambda x, o=outcomes: x == (o == EQUAL))
                else:
                    self.relate(operands[0], outcomes, operands[1])
            elif name == ("arith.andi" if truth else "arith.ori"):
                pending += [(operand, truth) for operand in operands[::-1]]
            elif name in ("arith.andi", "arith.ori"):  # one of them is `truth`
                pending += self._other(operands, lambda x, t=truth: None if x == t else t)
            elif name == "arith.xori":
                pending += self._other(operands, lambda x, t=truth: x != t)

    def _other(self, pair: tuple[int, ...], given: Callable[..., Any]) -> list[tuple[int, bool]]:
        """For each of two conditions, the truth that `given` derives from the other's."""
        return [
            (other, truth)
            for one, other in (pair, pair[::-1])
            if (number := self.range(one).constant) is not None
            and (truth := given(bool(number))) is not None
        ]

    def restrict(self, slot: int, bounds: Range | None) -> bool:
        """Assume that a value is in a range. Returns whether that narrowed its range."""
        old = self.recorded(slot)
        new = bounds and meet(old, bounds)
        if new is None or new == old or self.known is UNREACHABLE:
            return False
        self.known = self.known.with_range(slot, new)
        return True

    def relate(self, a: int, outcomes: int, b: int) -> None:
        """Assume that two integers have one of these orderings."""
        possible = self.outcomes(a, b)
        if orderings.decide(possible, outcomes) is not None or self.known is UNREACHABLE:
            return
        outcomes &= possible
        self.restrict(a, orderings.restricted(self.range(a), outcomes, self.range(b)))
        self.restrict(
            b, orderings.restricted(self.range(b), orderings.swapped(outcomes), self.range(a))
        )
        if self.outcomes(a, b) & ~outcomes:  # the ranges alone do not imply it
            self.known = self.known.with_outcomes(self.term(a), self.term(b), outcomes)

    def exclude(self, slot: int, number: Range) -> None:
        """Assume that a value is not this number."""
        self.restrict(slot, orderings.restricted(self.range(slot), ANY - EQUAL, number))
        if self.known is not UNREACHABLE and self.range(slot).constant is None:
            self.known = self.known.with_outcomes(slot, ~number.umin, ANY - EQUAL)


class Query(Reasoner):
    """Answers one query, with a bounded search through definitions and comparisons."""

    def __init__(
        self, program: Program, defined: Callable[[int], Range | None], known: Assumptions
    ) -> None:
        super().__init__(program, defined, known)
        self.depth = 0
        self.found: dict[int, tuple[int, Range]] = {}

    def range(self, slot: int) -> Range:
        depth, bounds = self.found.get(slot) or (_MAX_DEPTH, self.recorded(slot))
        if self.depth < depth and bounds.constant is None:
            self.found[slot] = self.depth, bounds  # a cycle stops here
            self.depth += 1
            bounds = narrowed(bounds, self.evaluate(slot))
            self.depth -= 1
            for other, outcomes in self._related(slot).items() if self.depth < 2 else ():
                bounds = orderings.restricted(bounds, outcomes, self.recorded(other)) or bounds
            self.found[slot] = self.depth, bounds
        return bounds

    def outcomes(self, a: int, b: int) -> int:
        found = super().outcomes(a, b)
        if found & (found - 1) and self.known.compared_with(a) and self.known.compared_with(b):
            found &= self._related(a).get(b, ANY)
        return found

    def _related(self, start: int) -> dict[int, int]:
        """The orderings of a value with each value that a chain of comparisons reaches."""
        found, queue = {start: EQUAL}, [start]
        for middle in queue:
            for end in self.known.compared_with(middle):
                old = found.get(end, ANY)
                new = old & orderings.chained(found[middle], self.known.outcomes(middle, end))
                if new and new != old:
                    found[end] = new
                    if len(queue) < _MAX_CHAIN:
                        queue.append(end)
        del found[start]
        return found


def is_constant(node: Any) -> bool:
    return type(node) is OpNode and node.head.name == arith.constant.op_name


@lru_cache(4096)
def _literal(head: Head) -> Range | None:
    width = width_of(head.types[0])
    if not width:
        return None
    properties: Any = head.properties
    number = properties["value"].unsigned
    return wrapped(width, number, number)
