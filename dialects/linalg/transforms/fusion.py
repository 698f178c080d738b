"""Computing a slice of a structured op's result where the slice is taken."""

from itertools import product
from typing import Any

from ....ir import Failure, Op, Value
from ....ir.core.scalars import from_numpy
from ....ir.mlir.attributes import MemRefType
from ....strategies import Rule
from ....strategies.core import makes_strategies
from ....strategies.rules import rule
from ... import scf, tensor
from ...scf.transforms.aliasing import ALLOCATIONS, is_one_to_one
from ...shaped_common.mixed import constant_int
from ...shaped_common.slices import same_slice
from ..structured import Structured, shape
from .bodies import has_effects, is_effect_free
from .ordering import find_overlap, separating_loops, share_memory, subviews
from .sizes import are_equal, ranges, size, tile_size
from .tiles import Cut, Tile


@makes_strategies
def fuse_producer(operand: int) -> Rule:
    """op(producer(x, into y)[t]) => op(producer(x[t], into y[t])), for this operand of a tiled op

    if the producer is a structured op whose body has no side effects. "fused" labels the new op.
    The old one is erased unless it has other users.

    The producer of a memref is the last op before the loops that has it as its output. It is moved,
    so the loops must visit each element exactly once, and must not write what the producer reads.

    The producer goes through each level of tiling in turn, as far as is safe. One that gives an
    output its first value, as `fill` does, cannot enter a level that tiles a reduction loop.
    """
    if type(operand := from_numpy(operand)) is not int or operand < 0:
        error = ValueError if type(operand) is int else TypeError
        raise error(f"fuse_producer() takes the position of an operand, not {operand!r}")
    return _fuse_producer(operand)


@rule(Structured, name="fuse_producer")
def _fuse_producer(op: Op, operand: int) -> Op | Failure:
    """Fuse the producer of this operand into the loops around a tiled op: see `fuse_producer`."""
    if operand >= len(op.operands):
        return Failure(f"there is no operand #{operand}: the op has {len(op.operands)}")
    value = op.operands[operand]
    is_buffer = isinstance(value.type, MemRefType)
    slices, fuse = (subviews(value), _move) if is_buffer else (_slices(value), _fuse)
    if not slices:
        return Failure(f"operand #{operand} is not a slice: tile a loop that indexes it first")
    while is_buffer and len(slices) > 1 and not _writer(slices[-1])[0]:
        slices.pop()  # the producer itself may write a subview
    fused = fuse(slices.pop())
    if isinstance(fused, str):
        return Failure(f"operand #{operand} {fused}")
    while slices and not isinstance(deeper := fuse(slices.pop().track(fused).unwrap()), str):
        fused = deeper
    return op.track(fused).unwrap().with_label("fused", fused)


def _slices(value: Value) -> list[Op]:
    """The slices through which a value comes from its producer, from the smallest."""
    found, seen = [], set()
    while value not in seen:
        seen.add(value)
        source: Any = value.op
        if isinstance(source, tensor.extract_slice):
            found.append(value.op)
        if isinstance(source, tensor.extract_slice | tensor.cast):
            value = source.source
        elif loop := _carrier(value):
            value = loop.inits[value.index - 1]
    return found  # type: ignore[return-value]


def _carrier(value: Value) -> Op | None:
    """The loop that a value is an iteration argument of."""
    loop = value.block.parent if value.op is None and value.block else None
    return loop if loop and loop.name == scf.for_.op_name and value.index else None


def _fuse(part: Op) -> Op | str:
    """Run the producer on one slice. Returns the new op, or what is wrong with the operand."""
    # The slice is taken from the producer's result, or from what these loops carry in its place.
    value, user, position, carried = part.source, part, 0, []
    while loop := _carrier(value):
        carried.append(value)
        user, position = loop, value.index + 2
        value = loop.operands[position]
    producer: Any = value.op
    if not isinstance(producer, Structured):
        return "is not a slice of a structured op's result"
    producer = value.op
    at = len(producer.inputs) + value.index
    if isinstance(tile := _tile_for(producer, at, part), str):
        return tile
    if carried and (reason := _why_not_partition(part, carried, value)):
        return f"is carried by loops that {reason}"
    new = part.insert(tile.draft({at: part.result}), after=True)
    edited = (
        part.track(new)
        .unwrap()
        .result.replace_uses(new.results[value.index], where=lambda each: each != new)
    )
    edited = user.track(edited).unwrap().set_operand(position, producer.operands[at])
    if not (old := producer.track(edited).unwrap()).users:
        edited = old.erase()
    return new.track(edited).unwrap()


def _move(part: Op) -> Op | str:
    """`_fuse` for a subview. The producer's iterations move past all the ops in between."""
    producer, loops, passed = _writer(part)
    if producer is None:
        return "is not a subview of what a structured op before the loops writes"
    at = len(producer.inputs)
    if isinstance(tile := _tile_for(producer, at, part), str):
        return tile
    if reason := _why_not_covered(part, loops, part.source):
        return f"is sliced by loops that {reason}"
    if len(producer.outputs) > 1 or find_overlap(producer) or not is_one_to_one(part.source):
        return f"comes from a '{producer.name}' with several outputs, or one that may overlap"
    for other in passed:
        if isinstance(other, Structured):
            others = [each for each in other.operands if part not in subviews(each)]
            conflicts = [
                *product(others, producer.outputs),
                *product(other.outputs, producer.inputs),
            ]
            is_safe = not has_effects(other) and not any(share_memory(*each) for each in conflicts)
        else:
            is_safe = other.name in ALLOCATIONS or is_effect_free(other)
        if not is_safe:
            return f"comes from a '{producer.name}' that cannot be moved past a '{other.name}'"
    new = part.insert(tile.draft({at: part.result}), after=True)
    return new.track(producer.track(new).unwrap().erase()).unwrap()


def _writer(part: Op) -> tuple[Op | None, list[Op], list[Op]]:
    """The structured op that last wrote a subview's source, if there is one.

    Also the loops that lead from there to the subview, and the ops in those loops or before them.
    """
    loops, place = list[Op](), part
    while True:
        before = list[Op]()
        other: Any = place.previous
        while other and not (isinstance(other, Structured) and part.source in other.outputs):
            before.append(other)
            other = other.previous
        if other or not (place.parent and place.parent.name == scf.for_.op_name):
            break
        loops.append(place := place.parent)
    pending, passed = [place, *before], []
    for each in pending:
        if each.name == scf.for_.op_name:
            pending += [*each.children()][:-1]
        else:
            passed.append(each)
    return other or None, loops, passed


def _tile_for(producer: Op, at: int, part: Op) -> Tile | str:
    """The iterations of the producer that write a slice of its operand `at`, or what is wrong."""
    if any(constant_int(each) != 1 for each in part.strides):
        return "is a slice with strides"
    if len(shape(part.type)) < len(part.sizes):
        return "is a slice that drops dimensions"
    maps, ends = producer.indexing_maps, ranges(producer)
    refusal = f"comes from a '{producer.name}' that cannot be tiled:"
    if has_effects(producer):
        return f"{refusal} its body may have side effects"
    if not maps[at].is_projected_permutation:
        return f"{refusal} its output is indexed by {maps[at].body}"
    cuts = {}
    for loop, offset, extent in zip(maps[at].positions, part.offsets, part.sizes):
        moves = constant_int(offset) != 0
        is_alike = isinstance(extent, int) == isinstance(ends[loop], int)
        if moves or not (is_alike and are_equal(extent, ends[loop])):
            cuts[loop] = Cut(offset, extent, int(moves))
    for argument in producer.body.entry.arguments[len(producer.inputs) :]:
        if argument.is_used and (shared := cuts.keys() - separating_loops(maps[argument.index])):
            return f"{refusal} its operand #{argument.index} accumulates over loop d{min(shared)}"
    tile = Tile(producer, ends, cuts)
    return f"{refusal} {obstacle}" if (obstacle := tile.obstacle()) else tile


def _why_not_partition(part: Op, carried: list[Value], whole: Value) -> str | None:
    """Why the loops may not update each element of `whole` exactly once, through this slice."""
    loops: list[Any] = [_carrier(each) for each in carried]
    updates = [each for each in _readers(carried[0]) if each != part]
    insert: Any = updates[0] if len(updates) == 1 else None
    is_put_back = isinstance(insert, tensor.insert_slice) and insert.dest == carried[0]
    if not (is_put_back and same_slice(insert, part) and part.parent == loops[0]):
        return "do more with it than update this slice"
    update = insert.result
    for depth, (loop, argument) in enumerate(zip(loops, carried)):
        is_passed_on = not depth or len(_readers(argument)) == 1
        if not is_passed_on or update.uses != ((loop.body.entry.terminator, argument.index - 1),):
            return "do more with it than update this slice"
        update = loop.results[argument.index - 1]
    return _why_not_covered(part, loops, whole)


def _why_not_covered(part: Op, loops: list[Any], whole: Value) -> str | None:
    """Why the loops may not take each element of `whole` in exactly one of these slices."""
    pending = {loop.body.entry.arguments[0]: loop for loop in loops}
    if not pending.keys() <= set(part.offsets):
        return "visit the same slice again, as a tiled reduction loop does"
    for dimension, (offset, extent) in enumerate(zip(part.offsets, part.sizes)):
        end = size(whole, dimension)
        if loop := pending.pop(offset, None):
            step, upper = constant_int(loop.step) or 0, loop.upper_bound
            covers = step > 0 and are_equal(loop.lower_bound, 0) and are_equal(upper, end)
            sizes = (tile_size(offset, each, step) for each in (upper, end))
            covers = covers and any(are_equal(extent, each) for each in sizes)
        else:
            covers = are_equal(offset, 0) and are_equal(extent, end)
        if not covers:
            return f"may not cover dimension {dimension} exactly once"
    return None


def _readers(value: Value) -> list[Op]:
    """The op of each use of a tensor's elements."""
    return [user for user, _ in value.uses if user.name != tensor.dim.op_name]
