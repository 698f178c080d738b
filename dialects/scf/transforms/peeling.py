"""Splitting a loop into a main loop and a remainder."""

from __future__ import annotations

from ....ir.failure import Failure
from ....ir.ssa.op import Op
from ....ir.ssa.value import Value
from ....strategies.rules import rule
from .arithmetic import Arithmetic
from .ranges import Range, counter, number
from .surgery import Surgery, loop_like


@rule("scf.for")
def peel(loop: Op) -> Op | Failure:
    """for a..b by s => for a..m by s; for m..b by s, where m = b - (b - a) % s

    The loop labelled "main" takes only whole steps, so in it `min(i + s, b)` becomes `i + s`. The
    "remainder" takes the partial step, if there is one.
    """
    range_, surgery = Range.of(loop), Surgery(loop)
    if range_.flaw:
        return Failure(range_.flaw)
    if range_.step == 1 or range_.span == 0:
        return surgery.finish(loop, main=loop, remainder=_WHOLE)
    math = Arithmetic(surgery, loop, loop)
    span = math.span()
    rest = math.remainder(span, math.divisor())
    if rest == 0:
        return surgery.finish(loop, main=loop, remainder=_WHOLE)
    if rest == span:
        return surgery.finish(loop, main="the range is shorter than one step", remainder=loop)
    remainder = split(surgery, loop, math.value(math.subtract(range_.upper, rest)))
    _unclamp(surgery, loop, range_)
    return surgery.finish(loop, main=loop, remainder=remainder)


_WHOLE = "the step divides the range"


def split(surgery: Surgery, loop: Op, middle: Value) -> Op:
    """End a loop at `middle`, and give the copy of it that goes on from there."""
    loop = surgery[loop]
    _, upper, step = loop.operands[:3]
    draft = loop_like(loop, [middle, upper, step, *loop.results], loop.regions[0])
    rest = surgery.latest = loop.insert(draft, after=True)
    for old, new in zip(loop.results, rest.results):
        now = surgery[rest]
        surgery.latest = surgery[old].replace_uses(new, where=now.__ne__)
    surgery.latest = surgery[loop].set_operand(1, middle)
    return rest


def _unclamp(surgery: Surgery, loop: Op, was: Range) -> None:
    """min(i + step, upper) => i + step"""

    def joins(op: Op, name: str, *operands: object) -> bool:
        return op.name == name and {number(v, was.unsigned) for v in op.operands} == {*operands}

    index = counter(surgery[loop])
    for end in index.users:
        if joins(end, "arith.addi", index, was.step):
            for clamp in end.users:
                if joins(clamp, was.minimum, end.result, was.upper):
                    surgery.latest = surgery[clamp].replace(end.result)
