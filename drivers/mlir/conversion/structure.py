"""Converting the types of ops that only pass values on: functions, calls, loops and branches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....ir.core.failure import Failure
from ....ir.mlir.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    DictionaryAttr,
    IndexType,
    IntegerType,
    Type,
    TypeAttr,
)
from ....ir.mlir.kit.kinds import I32_ARRAY
from ....ir.mlir.ssa.drafts import Draft
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.ssa.structure import Block
from ....ir.mlir.store.nodes import Head
from ....ir.mlir.store.registry import definition
from ....strategies.expression import Expression
from ....strategies.rules import Rule, as_heads
from .bridging import Bridging, grouped
from .converter import TypeConverter, types_of

# For each op, how many of its first operands steer it, and so keep their types.
_HOLDERS = {
    "func.func": 0,
    "scf.execute_region": 0,
    "scf.for": 3,
    "scf.if": 1,
    "scf.index_switch": 1,
    "scf.while": 0,
}
_EXITS = {"func.return": 0, "scf.condition": 1, "scf.yield": 0}
_BRANCHES = {"cf.br": 0, "cf.cond_br": 1, "cf.switch": 1}
_CALLS = {"func.call": 0, "func.call_indirect": 0, "func.constant": 0}
STRUCTURAL = _HOLDERS | _EXITS | _BRANCHES | _CALLS

_SEGMENTS = ("operandSegmentSizes", "resultSegmentSizes", "case_operand_segments")


def is_outdated(types: TypeConverter, op: Op) -> bool:
    """Is it a structural op with types to convert? An exit follows the op that it leaves."""
    if op.name not in STRUCTURAL or not _has_work(types, op):
        return False
    return op.name not in _EXITS or ((parent := op.parent) is not None and parent.name in _HOLDERS)


def structural(types: TypeConverter) -> Rule:
    def convert_types(op: Op) -> Op | Failure:
        return _retyped(op, types) if is_outdated(types, op) else Failure("it has none to convert")

    return Rule(convert_types, as_heads([*STRUCTURAL]), Expression(convert_types, "convert_types"))


def retyping(types: TypeConverter, *ops: str | type) -> Rule:
    made = Expression(retyping, "retype", (types, *ops))
    found = Rule(lambda op: _retyped(op, types), as_heads(ops), made)
    vars(found).update(name="retype")
    return found


def _retyped(op: Op, types: TypeConverter) -> Op | Failure:
    """op(xs) : ts => cast(op(cast(xs)) : converted ts), and likewise for the blocks that it enters

    An op whose results keep their types is changed in place.
    """
    if not _has_work(types, op):
        return Failure("it has no type to convert")
    if refusal := _obstacle(op, types):
        return Failure(refusal)
    steering, counters = _steering(op, types)
    operands = [(value,) for value in op.operands[:steering]]
    known = {value: types._values(value) for value in dict.fromkeys(op.operands[steering:])}
    parts = [*operands, *(known[value] for value in op.operands[steering:])]
    head, flat = _head(op, types, [len(each) for each in parts]), [v for vs in parts for v in vs]
    bridging = Bridging(op, types._parts)
    if types._keeps(op.head.types):
        bridging.modify(head, flat)
    else:
        names = tuple(
            None if index else result.name
            for result in op.results
            for index in range(len(types._parts(result.type)))
        )
        made = Draft.__new__(Draft).ir_fill(
            head, tuple(flat), op.regions, op.successors, None, names
        )
        bridging.replace([made])
    for region in op.regions:
        if entry := region.entry:
            bridging.convert_arguments(entry.ir_slot, counters)
    for block in _blocks(op):
        bridging.convert_arguments(block.ir_slot)
    return bridging.finish()


def _has_work(types: TypeConverter, op: Op) -> bool:
    return not types._keeps(types_of(op, *_steering(op, types))) or not all(
        types._keeps(_arguments(block)) for block in _blocks(op)
    )


def _steering(op: Op, types: TypeConverter) -> tuple[int, int]:
    """How many operands, and arguments of its regions, keep their types."""
    if op.name != "scf.for":
        return STRUCTURAL.get(op.name, 0), 0
    match types._parts(op.operands[0].type):
        case [IntegerType() | IndexType()]:
            return 0, 0
    return 3, 1


def _blocks(op: Op) -> Iterator[Block]:
    """The blocks whose arguments a terminator answers for: its successors, and its own if dead."""
    yield from op.successors
    if op.traits.terminator and (block := op.block):
        node = op.ir_version.node(block.ir_slot)
        if node.previous and not node.users:
            yield block


def _arguments(block: Block) -> list[Type]:
    return [argument.type for argument in block.arguments]


def _obstacle(op: Op, types: TypeConverter) -> str | None:
    if op.name not in STRUCTURAL and definition(op.name):
        for old in types_of(op):
            if (count := len(types._parts(old))) != 1:
                return f"{old} becomes {count} types, so '{op.name}' needs a rule of its own"
    for key, value in op.properties.items():
        if isinstance(value, TypeAttr) and len(types._parts(value.type)) != 1:
            return f"its property '{key}' holds one type, and {value.type} does not become one"
    for block in op.successors:
        if not types._keeps(_arguments(block)):
            for source in block.predecessors:
                branch = source.terminator
                if branch and branch.name not in _BRANCHES and branch.name != op.name:
                    return f"{branch.ir_describe()} branches to the same block, with the old types"
    return None


def _head(op: Op, types: TypeConverter, operand_counts: Sequence[int]) -> Head:
    """Its head with the new types, and with the properties that count values brought into line."""
    head = op.head._replace(types=types.convert(*op.head.types))
    if not op.properties:
        return head

    def counts(old: Sequence[Type]) -> list[int]:
        return [len(types._parts(each)) for each in old]

    inputs, outputs = operand_counts, counts(op.head.types)
    if op.name == "func.func":
        inputs, outputs = counts(op.function_type.inputs), counts(op.function_type.results)
    properties: dict[str, Any] = dict(op.properties)
    for key, value in properties.items():
        if isinstance(value, TypeAttr):
            properties[key] = TypeAttr(types._parts(value.type)[0])
        elif key in _SEGMENTS and isinstance(value, DenseArrayAttr):
            sizes = I32_ARRAY.decode(value)
            each = outputs if key == "resultSegmentSizes" else operand_counts
            last = each[len(each) - sum(sizes) :]  # a switch's cases come after its default
            properties[key] = I32_ARRAY.from_python([*map(sum, grouped(last, sizes))])
        elif key in ("arg_attrs", "res_attrs") and isinstance(value, ArrayAttr):
            each = inputs if key == "arg_attrs" else outputs
            last = each[len(each) - len(value) :]  # an indirect call's come after its callee
            properties[key] = ArrayAttr([one for one, n in zip(value, last) for _ in range(n)])
    return head._replace(properties=DictionaryAttr(properties))
