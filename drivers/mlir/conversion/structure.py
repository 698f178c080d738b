"""Structural type conversion, for ops that only forward values: functions, calls, control flow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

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
from ....ir.mlir.verification import VerifyError, verify
from ....strategies.expression import Expression
from ....strategies.heads import as_heads
from ....strategies.rules import Rule
from .elements import converted_constants
from .rewriter import ConversionRewriter, grouped

if TYPE_CHECKING:
    from .converter import TypeConverter

# For each op, the number of leading control operands, which keep their types.
_REGION_OPS = {
    "func.func": 0,
    "scf.execute_region": 0,
    "scf.for": 3,
    "scf.if": 1,
    "scf.index_switch": 1,
    "scf.while": 0,
}
_TERMINATORS = {"func.return": 0, "scf.condition": 1, "scf.yield": 0}
_BRANCHES = {"cf.br": 0, "cf.cond_br": 1, "cf.switch": 1}
_CALLS = {"func.call": 0, "func.call_indirect": 0, "func.constant": 0}
STRUCTURAL = _REGION_OPS | _TERMINATORS | _BRANCHES | _CALLS

_RESIZING = ("arith.extf", "arith.extsi", "arith.extui", "arith.truncf", "arith.trunci")
_NOTHING_TO_CONVERT = "it has no type to convert"
_SEGMENTS = ("operandSegmentSizes", "resultSegmentSizes", "case_operand_segments")


def types_of(op: Op, skipped_operands: int = 0, skipped_arguments: int = 0) -> Iterator[Type]:
    node, get = op.ir_node, op.ir_version.content
    yield from node.head.types
    yield from (get(slot).type for slot in node.operands[skipped_operands:])
    yield from (each.type for each in op.properties.values() if isinstance(each, TypeAttr))
    for region in op.regions:
        if entry := region.entry:
            yield from (argument.type for argument in entry.arguments[skipped_arguments:])


def needs_retyping(types: TypeConverter, op: Op) -> bool:
    """Whether `op` is structural and has types to convert. A terminator follows its parent op."""
    if op.name not in STRUCTURAL or not _has_illegal_types(types, op):
        return False
    return op.name not in _TERMINATORS or bool(op.parent and op.parent.name in _REGION_OPS)


def structural(types: TypeConverter) -> Rule:
    def convert_types(op: Op) -> Op | Failure:
        return _retyped(op, types) if needs_retyping(types, op) else Failure(_NOTHING_TO_CONVERT)

    return Rule(convert_types, as_heads([*STRUCTURAL]), Expression(convert_types, "convert_types"))


def retyping(types: TypeConverter, *ops: str | type) -> Rule:
    made = Expression(retyping, "retype", (types, *ops))
    found = Rule(lambda op: _retyped(op, types), as_heads(ops), made)
    vars(found).update(name="retype")
    return found


def _retyped(op: Op, types: TypeConverter) -> Op | Failure:
    """op(xs) : ts => cast(op(cast(xs)) : converted ts), and likewise for its blocks' arguments

    An op whose result types do not change is modified in place. With `elements`, its constant is
    converted too, and an extension or a truncation to the same type is dropped.
    """
    if not _has_illegal_types(types, op):
        return Failure(_NOTHING_TO_CONVERT)
    if reason := _why_not_retypable(op, types):
        return Failure(reason)
    controls, counters = _control_counts(op, types)
    operands = [(value,) for value in op.operands[:controls]]
    known = {value: types._remap(value) for value in dict.fromkeys(op.operands[controls:])}
    parts = [*operands, *(known[value] for value in op.operands[controls:])]
    head = _converted_head(op, types, [len(each) for each in parts])
    flat = [value for group in parts for value in group]
    rewriter = ConversionRewriter(op, types._convert_type)
    if types._elements:
        if op.name in _RESIZING and tuple(value.type for value in flat) == head.types:
            return types.replace(op, *flat)
        try:
            head = _with_constants(op, head, types)
        except (TypeError, ValueError) as error:
            return Failure(f"its constant cannot be converted: {error}")
    if types._are_legal(op.head.types):
        rewriter.modify(head, flat)
    else:
        names = tuple(
            None if index else result.name
            for result in op.results
            for index in range(len(types._convert_type(result.type)))
        )
        made = Draft.__new__(Draft).ir_fill(
            head, tuple(flat), op.regions, op.successors, None, names
        )
        rewriter.replace([made])
    for region in op.regions:
        if entry := region.entry:
            rewriter.convert_arguments(entry.ir_slot, counters)
    for block in _blocks_to_convert(op):
        rewriter.convert_arguments(block.ir_slot)
    result = rewriter.finish()
    return _checked(result) if types._elements else result


def _with_constants(op: Op, head: Head, types: TypeConverter) -> Head:
    if data := converted_constants(op.head, op.properties, types.convert):
        head = head._replace(properties=DictionaryAttr({**cast(Any, head.properties), **data}))
    data = converted_constants(op.head, op.attributes, types.convert)
    return head._replace(attributes=DictionaryAttr({**op.attributes, **data}))


def _checked(op: Op) -> Op | Failure:
    """Fail if the new types make an op invalid, unless that depends on ops yet to be converted."""
    if op.operands and op.results and not op.regions and op.traits.effects is not None:
        try:
            verify(op)
        except VerifyError as error:
            return Failure(f"with the new types, {error.message}")
    return op


def _has_illegal_types(types: TypeConverter, op: Op) -> bool:
    return not types._are_legal(types_of(op, *_control_counts(op, types))) or not all(
        types._are_legal(each.type for each in block.arguments) for block in _blocks_to_convert(op)
    )


def _control_counts(op: Op, types: TypeConverter) -> tuple[int, int]:
    """The numbers of leading operands and of leading region arguments that keep their types."""
    if op.name != "scf.for":
        return STRUCTURAL.get(op.name, 0), 0
    match types._convert_type(op.operands[0].type):
        case [IntegerType() | IndexType()]:
            return 0, 0
    return 3, 1


def _blocks_to_convert(op: Op) -> Iterator[Block]:
    """The blocks converted with a terminator: its successors, and its own block if unreachable."""
    yield from op.successors
    if op.traits.terminator and (block := op.block):
        node = op.ir_version.node(block.ir_slot)
        if node.previous and not node.users:
            yield block


def _why_not_retypable(op: Op, types: TypeConverter) -> str | None:
    if op.name not in STRUCTURAL and definition(op.name):
        for old in types_of(op):
            if (count := len(types._convert_type(old))) != 1:
                return f"{old} becomes {count} types, so '{op.name}' needs a rule of its own"
    for key, value in op.properties.items():
        if isinstance(value, TypeAttr) and len(types._convert_type(value.type)) != 1:
            return f"its property '{key}' holds one type, and {value.type} does not become one"
    for block in op.successors:
        if not types._are_legal(each.type for each in block.arguments):
            for source in block.predecessors:
                branch = source.terminator
                if branch and branch.name not in _BRANCHES and branch.name != op.name:
                    return f"{branch.ir_describe()} branches to the same block, with the old types"
    return None


def _converted_head(op: Op, types: TypeConverter, operand_counts: Sequence[int]) -> Head:
    """The op's head with converted types, and segment sizes and argument attributes to match."""
    head = op.head._replace(types=types.convert(*op.head.types))
    if not op.properties:
        return head

    def counts(old: Sequence[Type]) -> list[int]:
        return [len(types._convert_type(each)) for each in old]

    inputs, outputs = operand_counts, counts(op.head.types)
    if op.name == "func.func":
        inputs, outputs = counts(op.function_type.inputs), counts(op.function_type.results)
    properties: dict[str, Any] = dict(op.properties)
    for key, value in properties.items():
        if isinstance(value, TypeAttr):
            properties[key] = TypeAttr(types._convert_type(value.type)[0])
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
