"""When the iterations of a structured op may run in another order."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from ....ir import Op, Value, captured_values
from ....ir.mlir.attributes import AffineDim, AffineMapAttr, MemRefType
from ....ir.mlir.store.effects import READING
from ... import memref
from ...scf.transforms.aliasing import global_name, origin
from ...shaped_common.mixed import constant_int
from .bodies import has_effects

_COMBINERS = frozenset(
    {"complex.add", "complex.mul", "arith.andi", "arith.ori", "arith.xori"}
    | {f"arith.{name}{kind}" for name in ("add", "mul") for kind in "if"}
    | {f"arith.{name}{kind}" for name in ("min", "max") for kind in ("si", "ui", "imumf", "numf")}
)
_SUMS = {
    ("arith.subi", 0): "arith.addi",
    ("arith.subf", 0): "arith.addf",
    ("math.fma", 2): "arith.addf",
}
"""The ops that add something to this one of their operands."""


def separating_loops(map_: AffineMapAttr) -> set[int]:
    """The loops whose different iterations certainly access different elements."""
    return {expr.position for expr in map_.results if isinstance(expr, AffineDim)}


def why_ordered(op: Op, swaps: Iterable[tuple[int, int]]) -> str | None:
    """Why the first loop of some pair must stay around the second, or None."""
    ranges = op.loop_ranges
    pairs = [pair for pair in swaps if all(ranges[loop] not in (0, 1) for loop in pair)]
    if not pairs:
        return None
    if has_effects(op, READING):
        return "the iterations would be reordered, and the body may have side effects"
    if overlap := find_overlap(op):
        return f"the iterations would be reordered, and {overlap}"
    # One output's element may feed another's, so a loop that repeats any orders them all.
    maps = op.indexing_maps[len(op.inputs) :]
    repeating = {d for each in maps for d in range(len(ranges)) if d not in separating_loops(each)}
    for first, second in (pair for pair in pairs if repeating.issuperset(pair)):
        for at, map_ in enumerate(maps):
            if len(separating_loops(map_)) < len(ranges) and not _commutes(op, at):
                return (
                    f"loops d{first} and d{second} would be reordered, and output #{at} is not a "
                    "reduction by one associative and commutative op"
                )
    return None


def _commutes(op: Op, output: int) -> bool:
    """Whether the updates of an element give the same in any order, and nothing else sees them."""
    block, at = op.body.entry, len(op.inputs) + output
    value, kinds = block.arguments[at], set[str]()
    if not value.is_used:  # the last write stays, and the same iteration is last in any order
        return bool(op.indexing_maps[at].is_projected_permutation)
    while value.has_one_use:
        [(user, position)] = value.uses
        if user == block.terminator:
            return position == output and len(kinds) < 2
        kind = _SUMS.get((user.name, position), user.name)
        if kind not in _COMBINERS or user.block != block or getattr(user, "overflow", None):
            return False
        kinds.add(kind)
        value = user.result
    return False


def find_overlap(op: Op) -> str | None:
    """Describe an output that visibly shares memory with something else that the op accesses."""
    operands, maps = op.operands, op.indexing_maps
    for at in range(len(op.inputs), len(operands)):
        output = operands[at]
        for other, value in enumerate(operands[:at]):
            in_place = (value, maps[other]) == (output, maps[at]) and maps[at].is_permutation
            if not in_place and share_memory(value, output):
                return f"operands #{other} and #{at} may overlap"
        if any(share_memory(value, output) for value in captured_values(op.body)):
            return f"the body may read operand #{at}"
    return None


def share_memory(first: Value, second: Value) -> bool:
    if not all(isinstance(each.type, MemRefType) for each in (first, second)):
        return False
    buffers = {global_name(origin(each)) or origin(each) for each in (first, second)}
    views = product(subviews(first), subviews(second))
    return len(buffers) == 1 and not any(a.source == b.source and _apart(a, b) for a, b in views)


def subviews(value: Value) -> list[Any]:
    """The subviews that a memref lies in, from the smallest."""
    found: list[Any] = []
    while isinstance(view := value.op, memref.subview) and view not in found:
        found.append(view)
        value = view.source
    return found


def _apart(first: Any, second: Any) -> bool:
    """Whether, in some dimension, one subview ends before the other starts."""
    for a, b in (first, second), (second, first):
        for row in zip(a.offsets, a.sizes, a.strides, b.offsets, b.strides):
            numbers: list[Any] = [constant_int(each) for each in row]
            start, size, stride, other, direction = numbers
            is_known = None not in numbers and stride > 0 and direction > 0
            if is_known and start + (size - 1) * stride < other:
                return True
    return False
