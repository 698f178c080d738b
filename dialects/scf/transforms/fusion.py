"""Loop fusion."""

from ....ir import Draft, Failure, Op
from ....strategies import rule
from ..rules.regions import terminator
from .dependence import fusion_obstacle
from .edits import LoopEditor
from .footprint import Footprint
from .nests import can_trap
from .ranges import Range, body, induction_var


@rule("scf.for")
def fuse(first: Op) -> Op | Failure:
    """for i { A }; for i { B } => for i { A; B }

    The ranges must be equal, and B must not depend on a later iteration of A or on its results. The
    new loop is labelled "fused". It has the attributes of both, the first's taking precedence.
    """
    between, second = [], first.next
    while second and second.name != "scf.for" and not second.traits.terminator:
        if not _can_pass(second, first):
            return Failure(f"{second.ir_describe()} follows the loop, and cannot move above it")
        between.append(second)
        second = second.next
    if not second or second.name != "scf.for":
        return Failure("no loop follows this one")
    if Range.of(first) != Range.of(second):
        return Failure(f"the range of {second.ir_describe()} is not known to be the same")
    if any(map(second.encloses, first.users)):
        return Failure(f"{second.ir_describe()} uses a result of this loop")
    if why := Range.of(first).step_error:
        return Failure(why)
    known = Footprint.take_from(first)
    rivals = known.rivals(second) if known else None
    # A failure always comes from the loop itself, so that a driver sees what it depends on.
    is_safe = rivals is not None and not fusion_obstacle(first, second, rivals)
    if not is_safe and (why := fusion_obstacle(first, second, first.walk())):
        return Failure(why)

    editor = LoopEditor(first)
    for op in between:
        editor.move(op, before=first)
    fused = _carry_both(editor, first, second)
    _absorb(editor, fused, second)
    result = editor.finish(fused, fused=fused)
    footprint = known or Footprint()
    added = (op.ir_with_version(result.ir_version) for op in second.walk())
    footprint.add((op for op in added if not op.is_vacant) if known else result.walk())
    footprint.leave_at(result)
    return result


def _can_pass(op: Op, loop: Op) -> bool:
    """Whether an op that follows a loop can move above it."""
    if op.regions or any(operand.op == loop for operand in op.operands):
        return False
    is_allocation = op.traits.effects == frozenset({"allocate"})
    return is_allocation or (op.traits.effects == frozenset() and not can_trap(op))


def _carry_both(editor: LoopEditor, first: Op, second: Op) -> Op:
    """Add the second loop's carried values and attributes to the first, and redirect its uses."""
    for argument in body(second).arguments[1:]:
        editor.latest = body(editor[first]).add_argument(argument.type, argument.name)
    first, kept = editor[first], len(first.results)
    draft = Draft(
        "scf.for",
        [*first.operands, *second.operands[3:]],
        [*first.head.types, *second.head.types],
        properties=first.properties,
        attributes={**second.attributes, **first.attributes},
        regions=first.regions,
        names=[result.name for result in (*first.results, *second.results)],
    )
    fused = editor.latest = first.replace(draft.results[:kept], before=[draft])
    for old, new in zip(second.results, fused.results[kept:]):
        editor.redirect(old, new)
    return fused


def _absorb(editor: LoopEditor, fused: Op, second: Op) -> None:
    """Move the second loop's body to the end of the fused one's."""
    end, kept = terminator(fused.body), len(fused.results) - len(second.results)
    editor.move(second, before=end)
    editor.latest = editor[end].set_operands(end.operands, second.results)
    carried = body(fused).arguments[1 + kept :]
    editor.latest = editor[second].set_operands(second.operands[:3], carried)
    editor.inline_body(second, induction_var(fused))
