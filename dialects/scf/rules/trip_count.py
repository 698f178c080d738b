"""A coarse trip count for canonicalization: zero, one, or at least one."""

from __future__ import annotations

from typing import Literal

from ....ir import Op
from ....ir.mlir.attributes import IntegerType, Type, index
from ... import arith
from ...arith.ops.elements import limits
from ...shaped_common.mixed import constant_int
from ..ops.parallel import Bound


def trips(
    lower: Bound, upper: Bound, step: Bound, type_: Type = index, unsigned: bool = False
) -> Literal["none", "one", "some"] | None:
    """Whether a loop is known to have no iterations, exactly one, or at least one.

    The result is never "one" if the increment after that iteration would overflow.
    """
    width = type_.width if isinstance(type_, IntegerType) else 64

    def read(bound: Bound) -> int | None:
        found = constant_int(bound)
        return found % (1 << width) if found is not None and unsigned else found

    start, end, stride = read(lower), read(upper), read(step)
    if start is not None and end is not None:
        length, room = end - start, limits(width, not unsigned)[1] - start
    elif lower == upper:
        return "none"
    elif (offset := _offset(lower, upper, unsigned)) and (found := read(offset)) is not None:
        length = room = found
    else:
        return None
    if length <= 0:
        return "none"
    return "one" if stride is not None and length <= stride <= room else "some"


def for_trips(op: Op) -> str | None:
    """`trips` for an `scf.for`."""
    return trips(op.lower_bound, op.upper_bound, op.step, op.step.type, op.unsigned)


def _offset(lower: Bound, upper: Bound, unsigned: bool) -> Bound | None:
    """`n`, if `upper` is `lower + n` with a flag that rules out overflow."""
    op = None if isinstance(upper, int) else upper.op
    if op is None or op.name != arith.addi.op_name or op.operands[0] != lower:
        return None
    return op.operands[1] if ("nuw" if unsigned else "nsw") in op.overflow else None
