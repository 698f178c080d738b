"""Strip-mining a loop, and tiling a nest."""

from __future__ import annotations

from collections.abc import Sequence

from ....ir import Argument, Failure, Op, Value
from ....strategies import Rule
from ... import arith
from .arithmetic import Arithmetic
from .edits import Edits
from .families import check_positive, family, member
from .nests import permutable_nest
from .ranges import Number, counter


@family
def tile(size: int, *more: int) -> Rule:
    """for i in a..b by s { B } => for t in a..b by n*s { for i in t..min(t + n*s, b) by s { B } }

    Several sizes tile as many nested loops, if their iterations may be reordered. "outer" labels
    the first loop over tiles, "inner" the first loop within a tile, and "innermost" the last.

    The loop within a tile keeps the attributes, the location and the variable's name. If the larger
    step might overflow, as with an unknown upper bound, the outer loop counts tiles from 0 by 1. A
    size that is not a positive integer raises an error when the rule is created.
    """
    sizes = size, *more
    for each in sizes:
        check_positive("a size of tile()", each)
    return member(lambda loop: _tile(loop, sizes), tile, *sizes)


def _tile(loop: Op, sizes: Sequence[int]) -> Op | Failure:
    nest, edits = permutable_nest(loop, len(sizes)), Edits(loop)
    if isinstance(nest, str):
        return Failure(nest)
    nest.make_perfect(edits)
    strips = [_Strip(Arithmetic(edits, each, loop), n) for each, n in zip(nest.loops, sizes)]
    first, tiles = loop, []
    for strip, original in zip(strips, nest.loops):
        index = counter(original)
        name = f"{index.name}_tile" if index.name and not index.name.isdigit() else None
        argument = Argument(index.type, name, index.location)
        outer, first = edits.wrap(first, strip.bounds, strip.unsigned, argument, like=None)
        tiles.append(counter(outer))
    points = [first, *nest.loops[1:]]
    for strip, which, point in zip(strips, tiles, points):
        math = strip.math
        math.place = first
        bounds = math.values(*strip.limits(which), math.range.step)
        edits.set_range(point, bounds, math.range.unsigned)
    return edits.finish(loop, outer=loop, inner=first, innermost=points[-1])


class _Strip:
    """The tiling of one loop's range.

    The loop over tiles steps through their start positions if that cannot overflow. Otherwise it
    counts the tiles, from 0 by 1.
    """

    def __init__(self, math: Arithmetic, size: int) -> None:
        self.math, range_ = math, math.range
        size = min(size, range_.trips or size, range_.modulus - 1)  # no tile can be longer
        stride = range_.stride(size)
        self.stride = math.multiply(range_.step, size)
        self.count: Number | None = None
        if stride and range_.can_count_by(stride):
            self.bounds = math.values(range_.lower, range_.upper, stride)
            self.unsigned = range_.unsigned
        else:
            self.count = math.divide(math.trips(), size, round_up=True)
            self.bounds = math.values(0, self.count, 1)
            self.unsigned = math.needs_unsigned(self.count)

    def limits(self, which: Value) -> tuple[Number, Number]:
        """The bounds of a tile, given the induction variable of the loop over tiles."""
        math, range_, stride = self.math, self.math.range, self.stride
        if self.count is None:
            end = math.add(which, stride, exact=True)
            if range_.span is not None and math.remainder(range_.span, stride) == 0:
                return which, end
            earlier = arith.minui if range_.unsigned else arith.minsi
            return which, math.emit(earlier, end, range_.upper)
        start = math.add(range_.lower, math.multiply(which, stride))
        if isinstance(stride, int) and stride < range_.modulus:
            left = math.subtract(range_.upper, start)
            return start, math.add(start, math.emit(arith.minui, left, stride))
        # The stride may have wrapped, but then there is only one tile.
        is_last = math.compare("eq", math.add(which, 1), self.count)
        return start, math.select(is_last, range_.upper, math.add(start, stride))
