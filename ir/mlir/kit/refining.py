"""Casts between more and less precise types of the same value."""

from collections.abc import Sequence
from typing import Any

from ..attributes import MemRefType, ShapedType, TensorType, Type
from ..attributes.shaped import merged_shape
from ..ssa.drafts import Draft, Operand
from ..ssa.op import Op
from ..ssa.value import Value
from ..store.registry import definition
from .errors import Mismatch

_ANY_CAST = "builtin.unrealized_conversion_cast"
_CASTS: dict[type, str] = {TensorType: "tensor.cast", MemRefType: "memref.cast"}


def is_symbolic(type_: Type) -> bool:
    return isinstance(type_, ShapedType) and not type_.is_resolved


def cast_to(value: Operand, type_: Type) -> Operand:
    """Cast `value` to another type of the same class, unless it already has that type."""
    if value.type is type_:
        return value
    return Draft(_CASTS.get(type(type_), _ANY_CAST), [value], [type_])


def is_relaxing_cast(op: Op) -> bool:
    """Whether `op` is a cast that only discards static information."""
    if op.name in _CASTS.values():
        cast = definition(op.name)
        return cast is not None and not cast.can_trap(op)
    if op.name != _ANY_CAST or not len(op.operands) == len(op.results) == 1:
        return False
    source, target = op.operands[0].type, op.type
    if not isinstance(target, ShapedType) or type(source) is not type(target):
        return False
    try:
        return type(target) not in _CASTS and target.refined(source) is source
    except ValueError:
        return False


def strip_relaxing_casts(value: Value) -> Value:
    """The value that `value` was cast from, looking through any number of relaxing casts."""
    seen = {value}  # in a graph region, casts may form a cycle
    while (op := value.op) and is_relaxing_cast(op) and op.operands[0] not in seen:
        seen.add(value := op.operands[0])
    return value


def common_type(declared: Any, types: Sequence[Any]) -> Any:
    """The most precise type that covers all of `types`, each of which refines `declared`."""
    if len(set(types)) == 1:
        return types[0]
    shapes = [each.shape for each in types]
    if type(declared) not in _CASTS or None in shapes or len(set(map(len, shapes))) != 1:
        return declared
    return declared.with_shape([n[0] if len(set(n)) == 1 else None for n in zip(*shapes)])


def shared_shape(*types: Any) -> Any:
    """Merge the shapes of these types. Raises `Mismatch` if they contradict each other."""
    shape = None
    for each in types:
        try:
            shape = merged_shape(shape, each.shape)
        except ValueError as problem:
            listed = " and ".join(f"'{each}'" for each in dict.fromkeys(types))
            raise Mismatch(f"needs {listed} to have one shape, but {problem}") from None
    return shape
