"""Loop peeling: splitting a loop into a main loop and a remainder."""

from __future__ import annotations

from ....ir import Failure, Op, Value
from ....strategies import rule
from .arithmetic import Arithmetic
from .edits import Edits, loop_like
from .ranges import Range, counter, number


@rule("scf.for")
def peel(loop: Op) -> Op | Failure:
    """for a..b by s => for a..m by s; for m..b by s, where m = b - (b - a) % s

    The loop labelled "main" takes only whole steps, so in it `min(i + s, b)` becomes `i + s`. The
    "remainder" takes the partial step, if there is one.

    Both loops keep the attributes, the location and the counter's name. A loop with nothing to peel
    is only labelled.
    """
    range_, edits = Range.of(loop), Edits(loop)
    if range_.flaw:
        return Failure(range_.flaw)
    if range_.step == 1 or range_.span == 0:
        return edits.finish(loop, main=loop, remainder=_WHOLE)
    math = Arithmetic(edits, loop, loop)
    span = math.span()
    rest = math.remainder(span, math.divisor())
    if rest == 0:
        return edits.finish(loop, main=loop, remainder=_WHOLE)
    if rest == span:
        return edits.finish(loop, main="the range is shorter than one step", remainder=loop)
    remainder = split(edits, loop, math.value(math.subtract(range_.upper, rest)))
    _unclamp(edits, loop, range_)
    return edits.finish(loop, main=loop, remainder=remainder)


_WHOLE = "the step divides the range"


def split(edits: Edits, loop: Op, middle: Value) -> Op:
    """End a loop at `middle`, and return a copy of it that continues from there."""
    loop = edits[loop]
    _, upper, step = loop.operands[:3]
    draft = loop_like(loop, [middle, upper, step, *loop.results], loop.regions[0])
    rest = edits.latest = loop.insert(draft, after=True)
    for old, new in zip(loop.results, rest.results):
        now = edits[rest]
        edits.latest = edits[old].replace_uses(new, where=now.__ne__)
    edits.latest = edits[loop].set_operand(1, middle)
    return rest


def _unclamp(edits: Edits, loop: Op, was: Range) -> None:
    """min(i + step, upper) => i + step"""

    def joins(op: Op, name: str, *operands: object) -> bool:
        return op.name == name and {number(v, was.unsigned) for v in op.operands} == {*operands}

    index = counter(edits[loop])
    for end in index.users:
        if joins(end, "arith.addi", index, was.step):
            for clamp in end.users:
                if joins(clamp, was.minimum, end.result, was.upper):
                    edits.latest = edits[clamp].replace(end.result)
