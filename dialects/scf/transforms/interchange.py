"""Loop interchange."""

from __future__ import annotations

from ....ir import Argument, Failure, Op, Value
from ....strategies import rule
from .arithmetic import Arithmetic
from .edits import Edits
from .nests import permutable_nest
from .ranges import Range, counter


@rule("scf.for")
def interchange(loop: Op) -> Op | Failure:
    """for i { for j { B } } => for j { for i { B } }

    if the iterations may be reordered. The new loops are labelled "outer" and "inner".
    """
    nest, edits = permutable_nest(loop, 2), Edits(loop)
    if isinstance(nest, str):
        return Failure(nest)
    nest.make_perfect(edits)
    i, j = nest.loops
    outer, old_i = _wrap(edits, i, j, _guarded_bounds(edits, i, j))
    inner, old_j = _wrap(edits, j, i, list(i.operands[:3]))
    edits.dissolve(old_j, counter(outer))
    edits.redirect(counter(old_i), counter(inner))
    edits.dissolve(old_i, i.operands[0])
    return edits.finish(outer, outer=outer, inner=inner)


def _wrap(edits: Edits, loop: Op, like: Op, bounds: list[Value]) -> tuple[Op, Op]:
    index = counter(like)
    argument = Argument(index.type, index.name, index.location)
    return edits.wrap(loop, bounds, like.unsigned, argument, like)


def _guarded_bounds(edits: Edits, outer: Op, inner: Op) -> list[Value]:
    """Bounds for the inner loop that are safe even if the outer loop has no iterations.

    In that case the inner loop never ran, so its step may be 0 or its increment may overflow.
    """
    around, range_ = Range.of(outer), Range.of(inner)
    lower, upper, step = inner.operands[:3]
    if around.span or (isinstance(range_.step, int) and range_.can_count_by(range_.step)):
        return [lower, upper, step]
    math = Arithmetic(edits, inner, outer)
    starts = math.compare("ult" if around.unsigned else "slt", *outer.operands[:2])
    if not isinstance(range_.step, int):
        step = math.select(starts, step, 1)
    return [lower, math.select(starts, upper, lower), step]
