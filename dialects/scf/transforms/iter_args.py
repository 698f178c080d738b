"""Adding a loop-carried value to an `scf.for`."""

from collections.abc import Callable

from ....ir import Draft, IRError, Op, Value
from ....ir.mlir.ssa.drafts import Operand
from ..ops.loops import for_


def add_carried(loop: Op, init: Operand, update: Callable[[Value], Operand]) -> Op:
    """Return the `scf.for` with one more loop-carried value and result, and no other change.

    `update` receives the new block argument, and returns its value for the next iteration.
    """
    if loop.name != for_.op_name:
        raise IRError(f"add_carried is for an 'scf.for', not {loop.ir_describe()}")
    loop = loop.regions[0].blocks[0].add_argument(init.type)
    body = loop.regions[0].blocks[0]
    assert body.terminator is not None
    yielded = [*body.terminator.operands, update(body.arguments[-1])]
    loop = loop.ir_revisit(body.terminator.set_operands(yielded))
    longer = Draft(
        loop.name,
        [*loop.operands, init],
        [*loop.head.types, init.type],
        properties=loop.properties,
        attributes=loop.attributes,
        regions=loop.regions,
    )
    return loop.replace(longer.results[:-1], before=[longer])
