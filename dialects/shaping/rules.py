"""Rewrites that read the same for tensors as for memrefs. Each dialect makes rules of them."""

from typing import Any

from ...ir.mlir.ssa.op import Op
from .checks import shape_of
from .mixed import settled, statics
from .queries import Cast
from .refining import class_of, rebuilt, uncast
from .reshapes import Collapse, Expand, collapsed, regrouped


def join_reshapes(op: Op, cast: type[Cast]) -> Op | None:
    """Two collapses, or two expansions, in one."""
    sort, inner = class_of(op), op.source
    if not isinstance(inner, sort) or inner.source in (inner, op.result):
        return None
    if issubclass(sort, Collapse):
        groups = regrouped(op.groups, inner.groups)
        return rebuilt(op, cast, lambda: sort(inner.source, groups, type=op.type))
    groups = regrouped(inner.groups, op.groups)
    return rebuilt(op, cast, lambda: sort(inner.source, groups, op.sizes, type=op.type))


def cancel_reshapes(
    op: Op, cast: type[Cast], collapse: type[Collapse], expand: type[Expand]
) -> Op | None:
    """A collapse that undoes an expansion; or both, of static shapes and in either order."""
    inner: Any = op.source
    if not isinstance(inner, collapse if isinstance(op, expand) else expand):
        return None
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
    """Groups of the first static shape whose products are the second."""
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
    source = uncast(op.source, cast)
    if source == op.source:
        return None
    return rebuilt(op, cast, lambda: class_of(op)(source, op.groups))


def refine_expansion(op: Op, cast: type[Cast]) -> Op | None:
    """A group's sizes become static only if it then agrees with its size in the source."""
    source, sizes, better = uncast(op.source, cast), list(op.sizes), settled(op.sizes, 0)
    totals = collapsed(statics(better), op.groups)
    for group, found, wanted in zip(op.groups, totals, shape_of(source)):
        if found == wanted:
            sizes[group[0] : group[-1] + 1] = better[group[0] : group[-1] + 1]
    if source == op.source and tuple(sizes) == op.sizes:
        return None
    return rebuilt(op, cast, lambda: class_of(op)(source, op.groups, sizes))
