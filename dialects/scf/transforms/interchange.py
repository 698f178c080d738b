"""Loop interchange."""

from ....ir import Argument, Failure, Op, Value
from ....strategies import rule
from .arithmetic import BoundsBuilder
from .edits import LoopEditor
from .nests import permutable_nest
from .ranges import Range, induction_var


@rule("scf.for")
def interchange(loop: Op) -> Op | Failure:
    """for i { for j { B } } => for j { for i { B } }

    if the iterations may be reordered. The new loops are labelled "outer" and "inner".
    """
    nest, editor = permutable_nest(loop, 2), LoopEditor(loop)
    if isinstance(nest, str):
        return Failure(nest)
    nest.make_perfect(editor)
    i, j = nest.loops
    outer, old_i = _wrap(editor, i, j, _guarded_bounds(editor, i, j))
    inner, old_j = _wrap(editor, j, i, list(i.operands[:3]))
    editor.inline_body(old_j, induction_var(outer))
    editor.redirect(induction_var(old_i), induction_var(inner))
    editor.inline_body(old_i, i.operands[0])
    return editor.finish(outer, outer=outer, inner=inner)


def _wrap(editor: LoopEditor, loop: Op, like: Op, bounds: list[Value]) -> tuple[Op, Op]:
    index = induction_var(like)
    argument = Argument(index.type, index.name, index.location)
    return editor.wrap(loop, bounds, like.unsigned, argument, like)


def _guarded_bounds(editor: LoopEditor, outer: Op, inner: Op) -> list[Value]:
    """Bounds for the inner loop that are safe even if the outer loop has no iterations.

    In that case the inner loop never ran, so its step may be 0 or its increment may overflow.
    """
    around, range_ = Range.of(outer), Range.of(inner)
    lower, upper, step = inner.operands[:3]
    if around.span or (isinstance(range_.step, int) and range_.can_count_by(range_.step)):
        return [lower, upper, step]
    builder = BoundsBuilder(editor, inner, outer)
    starts = builder.compare("ult" if around.unsigned else "slt", *outer.operands[:2])
    if not isinstance(range_.step, int):
        step = builder.select(starts, step, 1)
    return [lower, builder.select(starts, upper, lower), step]
