"""Refining one op by its shape rule."""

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
    """op(cast(x)) => cast(op(x)), where the casts only forget, with the types that op infers

    It raises `Mismatch` if what is known contradicts the op. An op that would merely be invalid
    with the new types stays as it is.
    """
    known, old = definition(op.name), op.head.types
    if known is None or op.traits.terminator or op.successors:
        return None
    if not any(isinstance(each.type, ShapedType) for each in (*op.operands, *op.results)):
        return None
    operands = tuple(map(strip_relaxing_casts, op.operands))
    if is_relaxing_cast(op):
        return None if operands == op.operands else op.replace(cast_to(operands[0], op.type))
    try:
        draft = known.with_types(op, operands, _inferred(known, op, operands))
    except IRError:
        return None
    if _is_like(draft, op):
        return None
    _check_sizes(known, draft)
    new = op.replace(draft, retype=True)
    try:
        known.ir_schema.check(new.head, [each.type for each in new.operands])
        known.verify(new)
    except Mismatch:
        return None
    for index, type_ in enumerate(old):
        new = _cast_for_users(new.results[index], type_) or new
    return new


def _inferred(known: type[OpDef], op: Op, operands: Sequence[Value]) -> Sequence[Type]:
    old: Any = op.head.types
    if not any(map(is_symbolic, old)):
        return op.head.types
    found = known.infer_types(op if operands == op.operands else op.set_operands(operands))
    if found is None:
        return op.head.types
    if len(found) != len(old):
        raise Mismatch(f"has {len(old)} results, but its shape rule gives {len(found)} types")
    types = []
    for mine, theirs in zip(old, found):
        try:
            types.append(mine.refined(theirs) if is_symbolic(mine) else mine)
        except ValueError as problem:
            raise Mismatch(f"gives '{theirs}' where it declares '{mine}': {problem}") from None
    return types


def _check_sizes(known: type[OpDef], draft: Draft) -> None:
    for relation in known.ir_schema.relations:
        if relation.is_of_sizes:
            types = known.ir_schema.known(draft.head, [each.type for each in draft.operands])
            if not relation.holds(*(types[name] for name in relation.names)):
                found = ", ".join(f"{name}: {types[name]}" for name in relation.names)
                raise Mismatch(f"requires that {relation.summary}, but has {found}")


def _is_like(draft: Any, op: Op | None) -> bool:
    """Whether placing `draft` would only make `op`, and the casts before it, over again."""
    if op is None or draft.head != op.head or len(draft.operands) != len(op.operands):
        return False
    return all(
        _is_like(new, old.op) if isinstance(new, Draft) else new == old
        for new, old in zip(draft.operands, op.operands)
    )


def retype(value: Value, type_: Type) -> Op:
    """Give a value a type that says more, and its users a cast to the one that they know."""
    edited = value.set_type(type_)
    return _cast_for_users(edited.ir_value_at(value.ir_slot), value.type) or edited


def _cast_for_users(value: Value, type_: Type) -> Op | None:
    if value.type is type_ or not value.is_used:
        return None
    return value.replace_uses(cast_to(value, type_), retype=True)


def passing(op: Op, types: Sequence[Type]) -> Op:
    """Make the last operands of `op` have these types."""
    operands: list[Any] = list(op.operands)
    for at, type_ in enumerate(types, len(operands) - len(types)):
        if operands[at].type is not type_:
            operands[at] = cast_to(strip_relaxing_casts(operands[at]), type_)
    return op if tuple(operands) == op.operands else op.set_operands(operands)


def sharp_types(values: Sequence[Value]) -> list[Type]:
    return [strip_relaxing_casts(value).type for value in values]
