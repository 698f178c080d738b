"""Loop peeling: splitting a loop into a main loop and a remainder."""

from __future__ import annotations

from ....ir import Failure, Op, Value
from ....strategies import rule
from .arithmetic import BoundsBuilder
from .edits import LoopEditor, loop_like
from .ranges import Range, induction_var, number


@rule("scf.for")
def peel(loop: Op) -> Op | Failure:
    """for a..b by s => for a..m by s; for m..b by s, where m = b - (b - a) % s

    The loop labelled "main" takes only whole steps, so in it `min(i + s, b)` becomes `i + s`. The
    "remainder" takes the partial step, if there is one.

    Both loops keep the attributes, the location and the variable's name. A loop with nothing to
    peel is only labelled.
    """
    range_, editor = Range.of(loop), LoopEditor(loop)
    if range_.step_error:
        return Failure(range_.step_error)
    if range_.step == 1 or range_.span == 0:
        return editor.finish(loop, main=loop, remainder=_WHOLE)
    builder = BoundsBuilder(editor, loop, loop)
    span = builder.span()
    rest = builder.remainder(span, builder.divisor())
    if rest == 0:
        return editor.finish(loop, main=loop, remainder=_WHOLE)
    if rest == span:
        return editor.finish(loop, main="the range is shorter than one step", remainder=loop)
    remainder = split(editor, loop, builder.value(builder.subtract(range_.upper, rest)))
    _unclamp(editor, loop, range_)
    return editor.finish(loop, main=loop, remainder=remainder)


_WHOLE = "the step divides the range"


def split(editor: LoopEditor, loop: Op, middle: Value) -> Op:
    """End a loop at `middle`, and return a copy of it that continues from there."""
    loop = editor[loop]
    _, upper, step = loop.operands[:3]
    draft = loop_like(loop, [middle, upper, step, *loop.results], loop.regions[0])
    rest = editor.latest = loop.insert(draft, after=True)
    for old, new in zip(loop.results, rest.results):
        now = editor[rest]
        editor.latest = editor[old].replace_uses(new, where=now.__ne__)
    editor.latest = editor[loop].set_operand(1, middle)
    return rest


def _unclamp(editor: LoopEditor, loop: Op, was: Range) -> None:
    """min(i + step, upper) => i + step"""

    def joins(op: Op, name: str, *operands: object) -> bool:
        return op.name == name and {number(v, was.unsigned) for v in op.operands} == {*operands}

    index = induction_var(editor[loop])
    for end in index.users:
        if joins(end, "arith.addi", index, was.step):
            for clamp in end.users:
                if joins(clamp, was.minimum, end.result, was.upper):
                    editor.latest = editor[clamp].replace(end.result)
