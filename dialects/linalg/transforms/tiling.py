"""Tiling a structured op."""

from itertools import combinations

from ....ir import Failure, Op
from ....ir.core.scalars import from_numpy
from ....strategies import Rule
from ....strategies.core import makes_strategies
from ....strategies.rules import rule
from ... import tensor
from ..structured import Structured
from .nests import Nest, without_loops
from .ordering import why_ordered
from .sizes import ranges, tile_size
from .tiles import Cut, Tile

_LONGEST = 1 << 62
"""No range is longer, and a step of this size cannot overflow."""


@makes_strategies
def tile(*sizes: int) -> Rule:
    """op(x, into y) => for t in 0..n by size { y[t] = op(x[t], into y[t]) }

    There is a size for each loop of the op. One that is 0 or left out leaves its loop whole.
    "tiled" labels the op in the new loops, "outer" the first of those loops, and "inner" the last.

    If the iterations are reordered, the body must have no side effects, and no output may share a
    buffer with another operand, except in place. Memrefs from different sources are assumed not to
    overlap. Two reduction loops are reordered only for a sum, a product, a minimum, a maximum or a
    bitwise op. Floats are assumed to be associative there, as in MLIR, so rounding may change.
    """
    numbers = [from_numpy(each) for each in sizes]
    for each in numbers:
        if type(each) is not int or each < 0:
            error = ValueError if type(each) is int else TypeError
            raise error(f"a size of tile() must be 0 or a positive integer, not {each!r}")
    return _tile(*numbers)  # type: ignore[return-value]


@rule(Structured, name="tile")
def _tile(op: Op, *sizes: int) -> Op | Failure:
    """Tile a structured op by these sizes: see `tile`."""
    ends = ranges(op)
    if len(sizes) > len(ends):
        return Failure(f"there are {len(sizes)} sizes, but the op has {len(ends)} loops")
    steps = {loop: min(size, _LONGEST) for loop, size in enumerate(sizes) if size}
    if not steps:
        return without_loops(op, "every size is 0").with_label("tiled")
    nest, cuts = Nest(op, len(steps)), {}
    for (loop, step), start in zip(steps.items(), nest.indices):
        end = ends[loop]
        is_single = isinstance(end, int) and end <= step
        cuts[loop] = Cut(start, tile_size(start, end, step), 0 if is_single else step, least=1)
    part = Tile(op, ends, cuts)
    pairs = combinations(range(len(ends)), 2)
    swaps = [(a, b) for a, b in pairs if part.steps[b] and part.sizes[a] != 1]
    if reason := part.obstacle() or why_ordered(op, swaps):
        return Failure(reason)
    carried = enumerate(nest.carried[-1], len(op.inputs))
    slices = {at: part.slice(at, output) for at, output in carried}
    tiled = part.draft(slices)
    inserts = [
        tensor.insert_slice(result, old.source, old.offsets, old.sizes)
        for result, old in zip(tiled.results, slices.values())
    ]
    bounds = [(ends[loop], step) for loop, step in steps.items()]
    outer = nest.replace(bounds, [tiled], inserts, before=ends)
    inside = outer.labelled("inner").unwrap().children()
    return outer.with_label("tiled", next(each for each in inside if each.name == tiled.name))
