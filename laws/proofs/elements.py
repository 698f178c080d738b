"""Reducing a function of elementwise ops on tensors and vectors to one on a single element.

The elements of a value never meet, and never decide a branch. So a function refines another if it
does in each lane, which is one position in every value. Only constants tell the lanes apart.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...dialects import math
from ...dialects.arith.ops.elements import from_bits
from ...ir import Op, Type, Value, lookup_symbol
from ...ir.mlir.attributes import (
    DenseElementsAttr,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    TensorType,
    TypeAttr,
    VectorType,
)
from . import stablehlo
from .results import Undecided

_CONSTANTS = "arith.constant", "stablehlo.constant"
_BROADCASTS = (
    *("tensor.splat", "vector.broadcast"),
    *("stablehlo.broadcast", "stablehlo.broadcast_in_dim", "stablehlo.reshape"),
)
_MAX_ELEMENTS = 4096
"""The size of the largest constant that is not a splat."""


def reached(function: Op) -> Iterator[Op]:
    """The ops of a function, and of those that it may call."""
    pending, seen = [function], {function}
    for each in pending:
        for op in each.walk():
            yield op
            callee = lookup_symbol(op, op.properties["callee"]) if op.name == "func.call" else None  # type: ignore[arg-type]
            if callee and callee not in seen:
                seen.add(callee)
                pending.append(callee)


def lanes(*functions: Op) -> list[int]:
    """One lane for each combination of constants. A value with few elements repeats them."""
    ops = (op for function in functions for op in reached(function))
    columns = [bits for op in ops if _is_dense(op) and len(bits := _bits(op)) > 1]
    rows: dict[tuple[int, ...], int] = {}
    for lane in range(max(map(len, columns), default=1)):
        rows.setdefault(tuple(bits[lane % len(bits)] for bits in columns), lane)
    return list(rows.values())


def scalar_function(function: Op, lane: int, *, to_run: bool = False) -> Op:
    """The function on the elements in `lane`. Unless it is `to_run`, it may be only for Z3."""
    ops, now = list(reached(function)), function
    for op in ops:
        blocks = (block for region in op.regions for block in region.blocks)
        for value in *op.results, *(each for block in blocks for each in block.arguments):
            if (scalar := _scalar(value.type, op)) is not value.type:
                now = Value(now.ir_version, value.ir_slot).set_type(scalar)
        if op.name == "func.func":
            old = op.function_type
            new = FunctionType(*([_scalar(t, op) for t in ts] for ts in (old.inputs, old.results)))
            if new is not old:
                now = op.ir_revisit(now).set_properties(function_type=TypeAttr(new))
    for op in ops:
        here = op.ir_revisit(now)
        if _is_dense(op):
            bits = _bits(op)
            now = here.replace(from_bits([bits[lane % len(bits)]], here.type))
        elif op.name in _BROADCASTS and getattr(op.operands[0].type, "size", 1) == 1:
            now = here.replace(here.operands[0])
        elif op.name == "vector.fma":
            now = here.replace(math.fma(*here.operands))
        elif op.name.startswith("stablehlo."):
            now = here.replace(stablehlo.expand(op, here, to_run))
    return function.ir_revisit(now)


def _scalar(type_: Type, op: Op) -> Type:
    """The signless type of one element. Other types are left for the encoder to refuse."""
    if not isinstance(type_, TensorType | VectorType):
        return type_
    # Dynamic sizes may disagree, and an empty value has none of its elements' undefined behaviour.
    is_plain = not any(getattr(type_, "scalable", ())) and getattr(type_, "encoding", None) is None
    element = type_.element
    if not (type_.size and is_plain and isinstance(element, IntegerType | IndexType | FloatType)):
        raise Undecided.at(op, f"has the type '{type_}', which has no meaning in proofs")
    return IntegerType(element.width) if isinstance(element, IntegerType) else element


def _is_dense(op: Op) -> bool:
    return op.name in _CONSTANTS and isinstance(op.type, TensorType | VectorType)


def _bits(op: Op) -> tuple[int, ...]:
    _scalar(op.type, op)
    value: Any = op.properties["value"]
    if not isinstance(value, DenseElementsAttr):
        raise Undecided.at(op, "is not a `dense` constant")
    if value.splat is None and (value.type.size or 0) > _MAX_ELEMENTS:
        raise Undecided.at(op, f"has over {_MAX_ELEMENTS:,} elements, and is not a splat")
    return value.bits
