"""Merging an elementwise op into the op that reads its result."""

from typing import Any

from ....ir import Argument, BlockDraft, Failure, IRError, Op
from ....ir.mlir.attributes import AffineDim
from ....strategies import rule
from ... import tensor
from ..ops import index, yield_
from ..structured import Structured, element
from .bodies import arguments_like, as_generic, has_effects, inlined
from .ordering import separating_loops
from .sizes import evaluate


@rule(Structured)
def fuse_elementwise(op: Op) -> Op | Failure:
    """op(producer(x), y) => generic(x, y), whose body computes each element that it reads

    for the first input whose producer writes each element once, has no side effects and has no
    other user. "fused" labels the new op.
    """
    reasons = []
    for at, value in enumerate(op.inputs):
        if isinstance(value.op, Structured):
            fused = _fuse(op, at, value.op)
            if not isinstance(fused, str):
                return fused.with_label("fused")
            reasons.append(f"the producer of input #{at} {fused}")
    return Failure("; ".join(reasons) or "no input is the result of a structured op")


def _fuse(op: Op, at: int, producer: Any) -> Op | str:
    """The fused op, or what is wrong with the producer."""
    value, maps, first_output = op.operands[at], producer.indexing_maps, len(producer.inputs)
    if not all(each.is_permutation for each in maps[first_output:]):
        return "is not elementwise"
    if has_effects(producer):
        return "may have side effects"
    others = (user for user in producer.users if user != op)
    if any(user.name != tensor.dim.op_name for user in others):
        return "has other users, so its work would be repeated"
    written = first_output + value.index
    point = maps[written].inverse_permutation().compose(op.indexing_maps[at])
    used = (each.index for each in producer.body.entry.arguments if each.is_used)
    needed = {each: (producer.operands[each], maps[each].compose(point)) for each in used}
    fused = value, op.indexing_maps[at]
    read = list(zip(op.inputs, op.indexing_maps))
    inputs = [*read[:at], *needed.values(), *(each for each in read[at:] if each != fused)]
    outputs = list(op.indexing_maps[len(read) :])
    sized = set().union(*map(separating_loops, [*(each for _, each in inputs), *outputs]))
    if len(sized) < len(op.iterator_types):  # only the fused operand gave some loop its range
        inputs.append((producer.operands[written], fused[1]))
    # An operand gives its size to a loop that indexes it directly, so that must not come about.
    for position, (_, new) in needed.items():
        pairs = zip(maps[position].results, new.results)
        if any(isinstance(b, AffineDim) and not isinstance(a, AffineDim) for a, b in pairs):
            return f"may read only a part of its operand #{position}"

    arguments = {each: Argument(element(each[0].type)) for each in inputs}
    accumulators = arguments_like(op)[len(read) :]
    indices = [index(loop) for loop in range(point.num_dims)]
    given = [arguments.get(needed.get(each)) for each in range(len(maps))]  # type: ignore[arg-type]
    first, elements = inlined(producer, given, lambda loop: evaluate(point.results[loop], indices))
    taken = [elements[value.index] if each == fused else arguments[each] for each in read]
    second, results = inlined(op, [*taken, *accumulators], indices.__getitem__)
    body = BlockDraft([*first, *second, yield_(results)], [*arguments.values(), *accumulators])
    operands = [*(each for each, _ in arguments), *op.outputs]
    try:
        draft = as_generic(op, operands, body, indexing_maps=[*(m for _, m in arguments), *outputs])
    except IRError as error:  # MLIR's check of the sizes rejects some ops that have no iterations
        return f"would make an op that is not valid: {error}"
    new = op.replace(draft)
    old = producer.track(new).unwrap()
    return new if old.users else new.track(old.erase()).unwrap()
