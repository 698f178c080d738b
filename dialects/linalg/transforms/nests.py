"""Replacing a structured op by a nest of `scf.for`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from ....ir import Argument, BlockDraft, Draft, Op
from ....ir.mlir.attributes import TensorType
from ....ir.mlir.ssa.drafts import Operand
from ... import scf
from ...shaped_common.mixed import Index, as_value


class Nest:
    """Loops from 0, which carry the op's outputs if those are tensors."""

    def __init__(self, op: Op, depth: int) -> None:
        self.op = op
        self.indices = [Argument("index") for _ in range(depth)]
        inits = [each for each in op.outputs if isinstance(each.type, TensorType)]
        self.carried: list[Sequence[Any]] = [inits]
        self.carried += [[Argument(each.type) for each in inits] for _ in range(depth)]
        self.outputs = self.carried[-1] or op.outputs
        """The outputs, as the innermost body sees them."""

    def replace(
        self,
        bounds: Sequence[tuple[Index, int]],
        ops: Sequence[Draft],
        values: Sequence[Operand],
        before: Sequence[Index] = (),
    ) -> Op:
        """Put loops with these ends and steps, around `ops` that yield `values`, in the op's place.

        The first is labelled "outer" and the last "inner". Drafts in `before` go before them.
        """
        constant = cache(as_value)
        limits = [[constant(each) for each in (0, *pair)] for pair in bounds]
        for depth in reversed(range(len(bounds))):
            arguments = [self.indices[depth], *self.carried[depth + 1]]
            body = BlockDraft([*ops, scf.yield_(values)], arguments)
            lower, upper, step = limits[depth]
            loop = scf.for_(lower, upper, step, self.carried[depth], body=body)
            ops, values = [loop], loop.results
        shared = [*before, *(each for row in limits for each in row)]
        drafts = dict.fromkeys(each for each in shared if isinstance(each, Draft))
        inner = outer = self.op.replace(values, before=[*drafts, *ops])
        if not bounds:
            return without_loops(outer, "the op has no loops")
        for _ in bounds[1:]:
            inner = inner.body.entry.first
        return outer.with_label("outer").with_label("inner", inner)


def without_loops(op: Op, reason: str) -> Op:
    return op.without_label("outer", reason).without_label("inner", reason)
