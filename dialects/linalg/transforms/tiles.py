"""A structured op restricted to a box of its iterations, on slices of its operands."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....ir import Draft, Op, Value
from ....ir.mlir.attributes import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    MemRefType,
    TensorType,
)
from ....ir.mlir.attributes.affine_maps import variables
from ... import memref, tensor
from ...memref.ops.layouts import strided
from ...shaped_common.mixed import Index, as_value
from ..named import Named
from ..ops import index
from ..structured import shape, tensors, types_of
from .bodies import as_generic, reindexed, uses_index
from .sizes import X, Y, evaluate, maximum, minimum, size


class Cut(NamedTuple):
    """The part of one loop that a tile runs."""

    offset: Index
    size: Index
    step: int
    """The offset is a multiple of this."""
    least: int = 0
    """A lower bound on a dynamic size."""


class Tile:
    """The op keeps its indexing maps, so each slice starts where the tile's offsets move it."""

    def __init__(self, op: Op, ranges: Sequence[Index], cuts: Mapping[int, Cut]) -> None:
        self.op, self.ranges, self.cuts = op, ranges, cuts
        box = [cuts.get(loop, Cut(0, whole, 0)) for loop, whole in enumerate(ranges)]
        self.offsets = [cut.offset for cut in box]
        self.sizes = [cut.size for cut in box]
        self.steps = [cut.step for cut in box]
        self.least = [cut.size if isinstance(cut.size, int) else cut.least for cut in box]

    def obstacle(self) -> str | None:
        """Why some operand has no slice that the same map can index, or None."""
        for at, (value, map_) in enumerate(zip(self.op.operands, self.op.indexing_maps)):
            type_ = value.type
            if self._is_cut(at) and isinstance(type_, MemRefType) and strided(type_) is None:
                return f"operand #{at} has no subviews, since its layout is not strided"
            for expr in map_.results:
                if (shift := self._shift(expr)) is _ZERO:
                    continue
                signs = _signs(expr)
                rises = signs and all(sign > 0 or not self.steps[d] for d, sign in signs.items())
                if shift is None or not rises:
                    return (
                        f"operand #{at} is indexed by {expr}, which does not move forwards by a "
                        "fixed distance from one tile to the next"
                    )
        return None

    def draft(self, outputs: Mapping[int, Any]) -> Draft:
        """The tiled op. The operands at the positions in `outputs` are given, already sliced."""
        op, made, operands = self.op, {}, []
        for at, key in enumerate(zip(op.operands, op.indexing_maps)):
            if at not in outputs and key not in made:  # one slice, so in place stays in place
                made[key] = self.slice(at, key[0]) if self._is_cut(at) else key[0]
            operands.append(outputs[at] if at in outputs else made[key])
        body = reindexed(op, lambda loop: evaluate(X + Y, [index(loop), self.offsets[loop]]))
        if isinstance(op, Named) and uses_index(op):  # the name no longer describes the body
            return as_generic(op, operands, body)
        return Draft(
            op.name,
            operands,
            tensors(types_of(operands[len(op.inputs) :])),
            properties=op.head.properties,
            attributes=op.attributes,
            regions=[body],
            location=op.location,
        )

    def slice(self, at: int, source: Any) -> Any:
        """The part of `source`, which is shaped as operand `at`, that the tile accesses."""
        value, offsets, sizes = self.op.operands[at], [], []
        for dimension, expr in enumerate(self.op.indexing_maps[at].results):
            offset, extent = self._span(value, dimension, expr)
            limit = shape(value.type)[dimension]
            # An empty slice may start at the end, but MLIR accepts that only of a dynamic offset.
            is_at_end = isinstance(offset, int) and limit is not None and offset >= limit
            offsets.append(as_value(offset) if is_at_end else offset)
            sizes.append(extent)
        make = tensor.extract_slice if isinstance(value.type, TensorType) else memref.subview
        return make(source, offsets, sizes)

    def _is_cut(self, at: int) -> bool:
        loops = self.op.indexing_maps[at].used_dims
        return any(loop in self.cuts or self.sizes[loop] == 0 for loop in loops)

    def _shift(self, expr: AffineExpr) -> AffineExpr | None:
        """How far an index moves, given the tile's number in each loop, if all move alike."""
        count = len(self.steps)
        moved = [AffineDim(d) + AffineDim(count + d) * step for d, step in enumerate(self.steps)]
        shift = (expr.substitute(moved) - expr).simplify()
        return shift if all(each.position >= count for each in variables([shift])) else None

    def _span(self, value: Value, dimension: int, expr: AffineExpr) -> tuple[Index, Index]:
        """The offset and the size of a slice in one dimension."""
        if isinstance(expr, AffineDim):
            return self.offsets[expr.position], self.sizes[expr.position]
        if any(self.sizes[each.position] == 0 for each in variables([expr])):
            return 0, 0
        whole, loops = size(value, dimension), range(len(self.sizes))
        if self._shift(expr) is _ZERO:
            return 0, whole
        signs = _signs(expr) or {}
        reach = expr.substitute([AffineDim(d) - 1 if signs.get(d) == 1 else 0 for d in loops]) + 1
        offset = evaluate(expr - expr.substitute([0 for _ in loops]), self.offsets)
        extent = evaluate(reach, self.sizes)
        if all(self.least):
            return offset, extent
        # An op without iterations accesses nothing, so its operand may be smaller than the window.
        spare = evaluate(AffineDim(len(loops)) - reach, [*self.ranges, whole])
        if reach.evaluate(self.least) < 0:
            extent = maximum([X, 0], [extent])
        elif isinstance(spare, int) and spare >= 0:
            return offset, extent
        offset = minimum([X, Y], [offset, whole])
        return offset, minimum([AffineDim(2), Y - X], [offset, whole, extent])


_ZERO = AffineConstant(0)


def _signs(expr: AffineExpr) -> dict[int, int] | None:
    """Whether an index rises (1) or falls (-1) with each of its loops, or None if it does both."""
    found: dict[AffineExpr, set[tuple[int, int]]] = {}
    for node in expr.walk():
        match node:
            case AffineDim(loop):
                found[node] = {(loop, 1)}
            case AffineConstant():
                found[node] = set()
            case AffineBinary("+", lhs, rhs):
                found[node] = found[lhs] | found[rhs]
            case AffineBinary("*" | "floordiv" | "ceildiv", lhs, AffineConstant(factor)) if factor:
                found[node] = {(loop, sign if factor > 0 else -sign) for loop, sign in found[lhs]}
            case _:
                return None
    signs = dict(found[expr])
    return signs if len(signs) == len(found[expr]) else None
