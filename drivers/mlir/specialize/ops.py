"""Refining the types of one op by shape inference."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....ir.core.errors import IRError
from ....ir.mlir.attributes import ShapedType, Type
from ....ir.mlir.kit import Mismatch, OpDef
from ....ir.mlir.kit.refining import cast_to, is_relaxing_cast, is_symbolic, strip_relaxing_casts
from ....ir.mlir.ssa.drafts import Draft
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.ssa.value import Value
from ....ir.mlir.store.registry import definition


def refine_types(op: Op) -> Op | None:
    """op(cast(x)) => cast(op(x)) with inferred result types, if the casts only erase static sizes

    Raises `Mismatch` if the known sizes contradict the op. If the op would only fail to verify with
    the new types, it is left unchanged.
    """
    op_class, old = definition(op.name), op.head.types
    if op_class is None or op.traits.terminator or op.successors:
        return None
    if not any(isinstance(each.type, ShapedType) for each in (*op.operands, *op.results)):
        return None
    operands = tuple(map(strip_relaxing_casts, op.operands))
    if is_relaxing_cast(op):
        return None if operands == op.operands else op.replace(cast_to(operands[0], op.type))
    try:
        draft = op_class.with_types(op, operands, _inferred(op_class, op, operands))
    except IRError:
        return None
    if _is_same(draft, op):
        return None
    _check_sizes(op_class, draft)
    new = op.replace(draft, retype=True)
    try:
        op_class.ir_schema.check(new.head, [each.type for each in new.operands])
        op_class.verify(new)
    except Mismatch:
        return None
    for index, type_ in enumerate(old):
        new = _cast_for_users(new.results[index], type_) or new
    return new


def _inferred(op_class: type[OpDef], op: Op, operands: Sequence[Value]) -> Sequence[Type]:
    old: Any = op.head.types
    if not any(map(is_symbolic, old)):
        return op.head.types
    found = op_class.infer_types(op if operands == op.operands else op.set_operands(operands))
    if found is None:
        return op.head.types
    if len(found) != len(old):
        raise Mismatch(f"has {len(old)} results, but its shape rule returns {len(found)} types")
    types = []
    for declared, inferred in zip(old, found):
        try:
            types.append(declared.refined(inferred) if is_symbolic(declared) else declared)
        except ValueError as error:
            raise Mismatch(f"infers '{inferred}' but declares '{declared}': {error}") from None
    return types


def _check_sizes(op_class: type[OpDef], draft: Draft) -> None:
    for relation in op_class.ir_schema.relations:
        if relation.is_of_sizes:
            types = op_class.ir_schema.known(draft.head, [each.type for each in draft.operands])
            if not relation.holds(*(types[name] for name in relation.names)):
                found = ", ".join(f"{name}: {types[name]}" for name in relation.names)
                raise Mismatch(f"requires that {relation.summary}, but has {found}")


def _is_same(draft: Any, op: Op | None) -> bool:
    """Whether inserting `draft` would only recreate `op` and the casts of its operands."""
    if op is None or draft.head != op.head or len(draft.operands) != len(op.operands):
        return False
    return all(
        _is_same(new, old.op) if isinstance(new, Draft) else new == old
        for new, old in zip(draft.operands, op.operands)
    )


def retype(value: Value, type_: Type) -> Op:
    """Set a more static type on `value`, and cast it back to the old type for its users."""
    edited = value.set_type(type_)
    return _cast_for_users(edited.ir_value_at(value.ir_slot), value.type) or edited


def _cast_for_users(value: Value, type_: Type) -> Op | None:
    if value.type is type_ or not value.is_used:
        return None
    return value.replace_uses(cast_to(value, type_), retype=True)


def cast_operands(op: Op, types: Sequence[Type]) -> Op:
    """Cast the last operands of `op` to `types`."""
    operands: list[Any] = list(op.operands)
    for at, type_ in enumerate(types, len(operands) - len(types)):
        if operands[at].type is not type_:
            operands[at] = cast_to(strip_relaxing_casts(operands[at]), type_)
    return op if tuple(operands) == op.operands else op.set_operands(operands)


def refined_types(values: Sequence[Value]) -> list[Type]:
    """The most static type known for each value, looking through casts."""
    return [strip_relaxing_casts(value).type for value in values]
