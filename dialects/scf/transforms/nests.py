"""Finding a loop nest that may be permuted, and making it a perfect nest."""

from __future__ import annotations

from attrs import frozen

from ....ir import Op, Value
from ....ir.mlir.store.registry import definition
from ..rules.regions import terminator
from .dependence import carry_obstacle, nest_obstacle
from .edits import LoopEditor
from .ranges import Range, body, is_within


@frozen
class Nest:
    """Nested loops, outermost first, and the ops between them that must move."""

    loops: list[Op]
    to_hoist: list[Op]
    """The ops to hoist out of the nest: they are loop-invariant and cannot trap."""
    to_sink: list[Op]
    """The other ops, which sink into the innermost body."""

    def make_perfect(self, editor: LoopEditor) -> None:
        for op in self.to_hoist:
            editor.move(op, before=self.loops[0])
        first = body(self.loops[-1]).first
        for op in reversed(self.to_sink):
            editor.move(op, before=first or op)
            first = op


def permutable_nest(outermost: Op, depth: int) -> Nest | str:
    """The nest of `depth` loops that starts here, or the reason why it cannot be permuted."""
    nest, hoisted = Nest([outermost], [], []), set[Value]()

    def is_invariant(value: Value) -> bool:
        return value in hoisted or not is_within(value, outermost)

    while len(nest.loops) < depth:
        outer = nest.loops[-1]
        ops = body(outer).ops[:-1]
        if not any(op.name == "scf.for" for op in ops):
            return f"{depth} nested loops are needed, and the nest has {len(nest.loops)}"
        *between, inner = ops
        if inner.name != "scf.for":
            return f"the nest is not perfect: {inner.ir_describe()} follows the inner loop"
        for op in between:
            if op.regions or op.traits.effects != frozenset():
                return f"the nest is not perfect: {op.ir_describe()} is between the loops"
            if all(map(is_invariant, op.operands)) and not can_trap(op):
                nest.to_hoist.append(op)
                hoisted.update(op.results)
            else:
                nest.to_sink.append(op)
        if not all(map(is_invariant, inner.operands[:3])):
            return (
                f"the bounds of {inner.ir_describe()} depend on an outer loop's iteration, "
                "or on an op that may trap"
            )
        carried = body(outer).arguments[1:]
        if inner.operands[3:] != carried or terminator(outer.body).operands != inner.results:
            return f"the carried values do not pass straight through {inner.ir_describe()}"
        nest.loops.append(inner)
    for loop in nest.loops:
        if why := Range.of(loop).step_error:
            return why
    if depth > 1:
        for position in range(len(outermost.results)):
            if why := carry_obstacle(outermost, position):
                return why
        return nest_obstacle(nest.loops) or nest
    return nest


def can_trap(op: Op) -> bool:
    known = definition(op.name)
    return known is None or known.can_trap(op)
