"""Rewrites shared by memref and tensor. Each dialect wraps them in its own rules."""

from collections.abc import Callable
from typing import Any

from ...ir import IRError, Op, Value
from ...ir.mlir.attributes import TensorType
from ...ir.mlir.kit import OpDef
from .checks import RANKED, accepts_operands, class_of, shape_of
from .mixed import folded, statics
from .queries import Cast
from .reshapes import Collapse, Expand, collapsed, regrouped


def strip_cast(value: Any, cast: type[Cast]) -> Any:
    """The source of a cast that only erases static information, or else `value` itself."""
    if isinstance(value, cast) and not cast.can_trap(value.op):  # type: ignore[attr-defined]
        return value.source
    return value


def rebuilt(op: Op, cast: type[Cast], build: Callable[[], OpDef]) -> Op | None:
    """Replace `op` with the result of `build`, cast to the old type.

    An op that is undefined with dynamic sizes may be invalid with static ones. Then it is kept.
    """
    try:
        new = build().but(attributes=op.attributes)
        if new.head.types != op.head.types:
            new = cast(new, op.type)
    except IRError:
        return None
    return op.replace(new)


def bypass_cast(op: Op, cast: type[Cast], erasing_only: bool = False) -> Op | None:
    """Replace the first operand that is a cast with its ranked source, if the op stays valid."""
    operands: list[Any] = list(op.operands)
    for at, value in enumerate(operands):
        if isinstance(value, cast) and (not erasing_only or strip_cast(value, cast) != value):
            source: Value = value.source
            proposed = [*operands[:at], source, *operands[at + 1 :]]
            ranked = RANKED.accepts(source.type)
            if ranked and source != value and accepts_operands(op, proposed):
                return op.set_operand(at, source)
    return None


def join_casts(op: Op) -> Op | None:
    """cast(cast(x)) => cast(x) or x, if a single cast is valid"""
    cast, middle = class_of(op), op.source
    if not isinstance(middle, cast) or middle.source in (middle, op.result):
        return None
    if middle.source.type is op.type:
        return op.replace(middle.source)
    direct = cast.compatible(middle.source.type, op.type)
    return op.set_operand(0, middle.source) if direct else None


def _merge_same_kind(op: Op, cast: type[Cast]) -> Op | None:
    """Merge two consecutive collapses, or two expansions, into one."""
    kind, inner = class_of(op), op.source
    if not isinstance(inner, kind) or inner.source in (inner, op.result):
        return None
    if issubclass(kind, Collapse):
        groups = regrouped(op.groups, inner.groups)
        return rebuilt(op, cast, lambda: kind(inner.source, groups, type=op.type))
    groups = regrouped(inner.groups, op.groups)
    return rebuilt(op, cast, lambda: kind(inner.source, groups, op.sizes, type=op.type))


def merge_reshapes(
    op: Op, cast: type[Cast], collapse: type[Collapse], expand: type[Expand]
) -> Op | None:
    """Merge two consecutive reshapes. Opposite ones must cancel, or have static shapes."""
    inner: Any = op.source
    if not isinstance(inner, collapse if isinstance(op, expand) else expand):
        return _merge_same_kind(op, cast)
    source, after = inner.source, shape_of(op)
    before = shape_of(source)
    if isinstance(inner, expand) and inner.groups == op.groups:
        return rebuilt(op, cast, lambda: cast(source, op.type))
    if None in before or None in after:
        return None
    if len(before) > len(after) and (joined := _groups(before, after)) is not None:
        return rebuilt(op, cast, lambda: collapse(source, joined, type=op.type))
    if len(before) < len(after) and (parted := _groups(after, before)) is not None:
        return rebuilt(op, cast, lambda: expand(source, parted, after, type=op.type))  # type: ignore[arg-type]
    return None


def _groups(many: Any, few: Any) -> list[list[int]] | None:
    """A grouping of the static shape `many` that collapses it to `few`, or None."""
    groups, at = [], 0
    for size in few:
        group: list[int] = []
        reached = 1
        while at < len(many) and (not group or reached < size):
            group.append(at)
            reached *= many[at]
            at += 1
        if not group or reached != size:
            return None
        groups.append(group)
    if groups:
        groups[-1] += range(at, len(many))
    return groups if set(many[at:]) <= {1} else None


def refine_collapse(op: Op, cast: type[Cast]) -> Op | None:
    source = strip_cast(op.source, cast)
    if source == op.source:
        return None
    return _refined_reshape(op, cast, source, op.groups)


def refine_expansion(op: Op, cast: type[Cast]) -> Op | None:
    """Fold constant sizes into the type, for each group that then matches the source's size."""
    source, sizes, better = strip_cast(op.source, cast), list(op.sizes), folded(op.sizes, 0)
    totals = collapsed(statics(better), op.groups)
    for group, found, wanted in zip(op.groups, totals, shape_of(source)):
        if found == wanted:
            sizes[group[0] : group[-1] + 1] = better[group[0] : group[-1] + 1]
    if source == op.source and tuple(sizes) == op.sizes:
        return None
    return _refined_reshape(op, cast, source, op.groups, sizes)


def _refined_reshape(op: Op, cast: type[Cast], source: Any, *rest: Any) -> Op | None:
    """Rebuild a collapse or an expansion. A tensor keeps the encoding of the old result."""

    def build() -> Any:
        type_ = class_of(op).infer_type(source.type, *rest)
        if isinstance(op.type, TensorType):
            type_ = op.type.with_shape(type_.shape)
        return class_of(op)(source, *rest, type=type_)

    return rebuilt(op, cast, build)
