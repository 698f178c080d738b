"""Strip-mining a loop, and tiling a nest."""

from ....ir import Argument, Failure, Op, Value
from ....strategies import Rule
from ....strategies.core import makes_strategies
from ....strategies.rules import rule
from ... import arith
from .arguments import check_positive
from .arithmetic import BoundsBuilder
from .edits import LoopEditor
from .nests import permutable_nest
from .ranges import Number, induction_var


@makes_strategies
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
    return _tile(*sizes)


@rule("scf.for", name="tile")
def _tile(loop: Op, size: int, *more: int) -> Op | Failure:
    """Tile a nest of loops by these sizes: see `tile`."""
    sizes = size, *more
    nest, editor = permutable_nest(loop, len(sizes)), LoopEditor(loop)
    if isinstance(nest, str):
        return Failure(nest)
    nest.make_perfect(editor)
    ranges = [
        _TiledRange(BoundsBuilder(editor, each, loop), n) for each, n in zip(nest.loops, sizes)
    ]
    first, tiles = loop, []
    for tiled, original in zip(ranges, nest.loops):
        index = induction_var(original)
        name = f"{index.name}_tile" if index.name and not index.name.isdigit() else None
        argument = Argument(index.type, name, index.location)
        outer, first = editor.wrap(first, tiled.bounds, tiled.unsigned, argument, like=None)
        tiles.append(induction_var(outer))
    points = [first, *nest.loops[1:]]
    for tiled, which, point in zip(ranges, tiles, points):
        builder = tiled.builder
        builder.place = first
        bounds = builder.values(*tiled.limits(which), builder.range.step)
        editor.set_range(point, bounds, builder.range.unsigned)
    return editor.finish(loop, outer=loop, inner=first, innermost=points[-1])


class _TiledRange:
    """The tiling of one loop's range.

    The loop over tiles steps through their start positions if that cannot overflow. Otherwise it
    counts the tiles, from 0 by 1.
    """

    def __init__(self, builder: BoundsBuilder, size: int) -> None:
        self.builder, range_ = builder, builder.range
        size = min(size, range_.trips or size, range_.modulus - 1)  # no tile can be longer
        stride = range_.stride(size)
        self.stride = builder.multiply(range_.step, size)
        self.count: Number | None = None
        if stride and range_.can_count_by(stride):
            self.bounds = builder.values(range_.lower, range_.upper, stride)
            self.unsigned = range_.unsigned
        else:
            self.count = builder.divide(builder.trips(), size, round_up=True)
            self.bounds = builder.values(0, self.count, 1)
            self.unsigned = builder.needs_unsigned(self.count)

    def limits(self, which: Value) -> tuple[Number, Number]:
        """The bounds of a tile, given the induction variable of the loop over tiles."""
        builder, range_, stride = self.builder, self.builder.range, self.stride
        if self.count is None:
            end = builder.add(which, stride, exact=True)
            if range_.span is not None and builder.remainder(range_.span, stride) == 0:
                return which, end
            earlier = arith.minui if range_.unsigned else arith.minsi
            return which, builder.emit(earlier, end, range_.upper)
        start = builder.add(range_.lower, builder.multiply(which, stride))
        if isinstance(stride, int) and stride < range_.modulus:
            left = builder.subtract(range_.upper, start)
            return start, builder.add(start, builder.emit(arith.minui, left, stride))
        # The stride may have wrapped, but then there is only one tile.
        is_last = builder.compare("eq", builder.add(which, 1), self.count)
        return start, builder.select(is_last, range_.upper, builder.add(start, stride))
