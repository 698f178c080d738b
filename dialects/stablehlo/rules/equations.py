"""The side conditions that all the rules share, and reading what defines a value."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeAlias

from ....drivers.mlir.folding import simplifies
from ....ir import Draft, Op, Type, Value
from ....ir.mlir.attributes import (
    DenseArrayAttr,
    DenseElementsAttr,
    DictionaryAttr,
    TensorType,
    TupleType,
    i64,
)
from ....ir.mlir.attributes.base import attribute_cache
from ....ir.mlir.attributes.dense import NUMERIC
from ....ir.mlir.kit import GeneratedOp, OpDef
from ....ir.mlir.store.registry import definition
from ....strategies import Rule
from ...ordering import follows_operands
from .. import generated as hlo

Replacement: TypeAlias = Value | Draft | None

_NO_ATTRIBUTES = DictionaryAttr()


def equation(*ops: type[OpDef]) -> Callable[[Callable[[Any], Replacement]], Rule]:
    """Like `simplifies`, for a function that returns the replacement. It sees only plain ops."""

    def decorate(function: Callable[[Any], Replacement]) -> Rule:
        @wraps(function)
        def rewrite(op: Op) -> Op | None:
            new = function(op) if _is_plain(op) else None
            # With dynamic shapes, the type of an equal value may differ.
            return op.replace(new) if new and new.type == op.type else None

        return simplifies(*ops)(rewrite)

    return decorate


def producer(value: Value, *ops: type[OpDef]) -> Any:
    """The op that defines a value, if it is one of `ops` and plain. Otherwise None."""
    return op if isinstance(value, ops) and (op := value.op) and _is_plain(op) else None


def _is_plain(op: Op) -> bool:
    """Whether a rule may remove the op or see through it.

    An attribute such as `mhlo.sharding` must not be lost, a quantized type rescales its numbers,
    and in a graph region a use before the definition may be part of a cycle. A user's own class
    for the op may have other fields.
    """
    name, types, _, attributes = op.head
    return (
        attributes is _NO_ATTRIBUTES
        and issubclass(definition(name) or OpDef, GeneratedOp)
        and all(map(_is_plain_type, [*types, *[value.type for value in op.operands]]))
        and follows_operands(op)
    )


@attribute_cache
def _is_plain_type(type_: Type) -> bool:
    if isinstance(type_, TensorType):
        return isinstance(type_.element, NUMERIC) and type_.shape is not None and not type_.encoding
    return isinstance(type_, TupleType)


def broadcast_constant(value: Value) -> tuple[DenseElementsAttr, tuple[int, ...]] | None:
    """The constant that a value is or broadcasts, and where each of its dimensions goes."""
    if not isinstance(value, (hlo.broadcast_in_dim, hlo.constant)):
        return None
    dims = tuple(range(len(shape_of(value))))
    while op := producer(value, hlo.broadcast_in_dim):
        value, dims = op.operand, tuple(dims[each] for each in op.broadcast_dimensions)
    op = producer(value, hlo.constant)
    return (op.value, dims) if op and isinstance(op.value, DenseElementsAttr) else None


def splat(value: Value) -> Any:
    """The number in every element of a constant or a broadcast one, or None. True is -1."""
    found = broadcast_constant(value)
    return found[0].splat if found else None


def shape_of(value: Any) -> tuple[Any, ...]:
    return getattr(value.type, "shape", None) or ()


def make(op: type[OpDef], operand: Value | Draft, type_: Type, **lists: Iterable[int]) -> Draft:
    properties = {name: DenseArrayAttr(i64, each) for name, each in lists.items()}
    return Draft(op.op_name, [operand], [type_], properties=properties)


def make_constant(value: DenseElementsAttr) -> Draft:
    return Draft(hlo.constant.op_name, [], [value.type], properties={"value": value})


def full(type_: Any, number: int) -> Draft | None:
    """A constant with this number in every element, if the shape is static."""
    return None if type_.size is None else make_constant(DenseElementsAttr(type_, [number]))
