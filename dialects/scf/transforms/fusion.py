"""Loop fusion."""

from __future__ import annotations

from ....ir import Draft, Failure, Op
from ....strategies import rule
from .dependence import fusion_obstacle
from .edits import Edits
from .nests import can_trap
from .ranges import Range, body, counter, ending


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
    if why := Range.of(first).flaw or fusion_obstacle(first, second):
        return Failure(why)

    edits = Edits(first)
    for op in between:
        edits.move(op, before=first)
    fused = _carry_both(edits, first, second)
    _absorb(edits, fused, second)
    return edits.finish(fused, fused=fused)


def _can_pass(op: Op, loop: Op) -> bool:
    """Whether an op that follows a loop can move above it."""
    if op.regions or any(operand.op == loop for operand in op.operands):
        return False
    is_allocation = op.traits.effects == frozenset({"allocate"})
    return is_allocation or (op.traits.effects == frozenset() and not can_trap(op))


def _carry_both(edits: Edits, first: Op, second: Op) -> Op:
    """Add the second loop's carried values and attributes to the first, and redirect its uses."""
    for argument in body(second).arguments[1:]:
        edits.latest = body(edits[first]).add_argument(argument.type, argument.name)
    first, kept = edits[first], len(first.results)
    draft = Draft(
        "scf.for",
        [*first.operands, *second.operands[3:]],
        [*first.head.types, *second.head.types],
        properties=first.properties,
        attributes={**second.attributes, **first.attributes},
        regions=first.regions,
        names=[result.name for result in (*first.results, *second.results)],
    )
    fused = edits.latest = first.replace(draft.results[:kept], before=[draft])
    for old, new in zip(second.results, fused.results[kept:]):
        edits.redirect(old, new)
    return fused


def _absorb(edits: Edits, fused: Op, second: Op) -> None:
    """Move the second loop's body to the end of the fused one's."""
    end, kept = ending(fused), len(fused.results) - len(second.results)
    edits.move(second, before=end)
    edits.latest = edits[end].set_operands(end.operands, second.results)
    carried = body(fused).arguments[1 + kept :]
    edits.latest = edits[second].set_operands(second.operands[:3], carried)
    edits.dissolve(second, counter(fused))
