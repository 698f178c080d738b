"""The canonicalization rules of memref."""

from typing import Any

from ...drivers.mlir.folding import simplifies
from ...drivers.mlir.specialize.walk import pruning_rule
from ...ir import Op
from ...ir.mlir.attributes import MemRefType
from ...ir.mlir.ssa.symbols import lookup
from ..shaped_common import rules as shared
from ..shaped_common.checks import class_of, type_of
from ..shaped_common.constants import element_at
from ..shaped_common.mixed import as_value, dynamics, folded, same, statics
from ..shaped_common.rules import bypass_cast, join_casts, rebuilt, strip_cast
from ..shaped_common.slices import folded_slice, is_full_slice, slice_lists
from .ops.access import copy, load, store
from .ops.allocation import alloc, alloca, alloca_scope, dealloc
from .ops.atomics import atomic_rmw
from .ops.globals import get_global, global_
from .ops.layouts import reshaped, strided
from .ops.queries import (
    cast,
    dim,
    extract_aligned_pointer_as_index,
    extract_strided_metadata,
    memory_space_cast,
    rank,
)
from .ops.reshapes import collapse_shape, expand_shape, transpose
from .ops.transfers import dma_start, dma_wait, prefetch
from .ops.views import reinterpret_cast, require_same_strides, subview, subview_dropped_dims, view


def _has_opaque_layout(op: Op) -> bool:
    """Whether two chained views go between different layouts that we cannot compare as strides."""
    inner: Any = op.source.op
    ends: Any = (inner.operands[0].type, op.type) if inner and inner.operands else ()
    if not ends or not isinstance(ends[0], MemRefType) or ends[0] is ends[1]:
        return False
    return any(each.shape is not None and strided(each) is None for each in ends)


@simplifies(cast, memory_space_cast)
def join_memref_casts(op: Op) -> Op | None:
    """cast(cast(m)) => cast(m) or m"""
    return None if _has_opaque_layout(op) else join_casts(op)


@simplifies(
    load,
    store,
    dealloc,
    dim,
    rank,
    atomic_rmw,
    prefetch,
    dma_start,
    dma_wait,
    reinterpret_cast,
    view,
    extract_aligned_pointer_as_index,
)
def absorb_memref_cast(op: Op) -> Op | None:
    """op(cast(m)) => op(m), if m is ranked"""
    return bypass_cast(op, cast)


@simplifies(copy, extract_strided_metadata)
def absorb_forgetful_cast(op: Op) -> Op | None:
    """op(cast(m)) => op(m), if the cast only erases static sizes"""
    return bypass_cast(op, cast, erasing_only=True)


@simplifies(copy)
def erase_idle_copy(op: Op) -> Op | None:
    """copy(m, m) => nothing, and likewise for a copy of zero elements"""
    is_empty = any(0 in (type_.shape or ()) for type_ in (op.source.type, op.target.type))
    return op.erase() if op.source == op.target or is_empty else None


@simplifies(load)
def load_constant_global(op: Op) -> Op | None:
    """load(get_global(g), i) => g's initial element, if g is constant"""
    source: Any = op.memref
    target = lookup(op, source.symbol) if isinstance(source, get_global) else None
    if target is None or target.name != global_.op_name or not target.constant:
        return None
    element = element_at(target.initial_value, op.indices)
    return None if element is None else op.replace(element)


@simplifies(alloc, alloca)
def erase_unread_allocation(op: Op) -> Op | None:
    """alloc() => nothing, if its users only write to it or free it. They are erased too."""
    uses = op.result.uses
    if not all((user.name, at) in _WRITES for user, at in uses):
        return None
    here: Any = op
    for user, _ in uses:
        here = user.track(here).unwrap().erase()
    return op.track(here).unwrap().erase()


_WRITES = {(store.op_name, 1), (copy.op_name, 1), (dealloc.op_name, 0)}


@simplifies(alloc, alloca)
def refine_allocation(op: Op) -> Op | None:
    """alloc(constant) => cast(alloc()), if the constant is not negative"""
    sizes, old = folded(op.sizes, 0), type_of(op)
    if sizes == op.sizes:
        return None
    type_ = reshaped(old, statics(sizes), old.layout)
    hints = {"symbols": op.symbols, "alignment": op.alignment}
    return rebuilt(op, cast, lambda: class_of(op)(type_, dynamics(sizes), **hints))


@simplifies(view)
def refine_view(op: Op) -> Op | None:
    """view(m, shift, constant) => cast(view(m, shift)), if the constant is not negative"""
    sizes = folded(op.sizes, 0)
    if sizes == op.sizes:
        return None
    return rebuilt(op, cast, lambda: view(op.source, op.byte_shift, sizes, type_of(op).element))


@pruning_rule
@simplifies(subview)
def subview_of_all(op: Op) -> Op | None:
    """subview(m) => cast(m), if the slice covers all of m"""
    whole = cast.compatible(op.source.type, type_of(op)) and is_full_slice(op, op.source)
    return op.replace(cast(op.source, op.type)) if whole else None


@simplifies(subview)
def refine_subview(op: Op) -> Op | None:
    """subview(cast(m), constants) => cast(subview(m, numbers)), moving constants into the type"""
    source, lists = strip_cast(op.source, cast), folded_slice(op)
    if source == op.source and lists == slice_lists(op):
        return None

    def build() -> subview:
        new = subview(source, *lists, drop=subview_dropped_dims(op))
        require_same_strides(op, new)
        return new

    return rebuilt(op, cast, build)


@simplifies(reinterpret_cast)
def reinterpret_original(op: Op) -> Op | None:
    """reinterpret_cast(reinterpret_cast(m)) => reinterpret_cast(m)"""
    source: Any = op.source
    again = isinstance(source, reinterpret_cast) and source.source not in (source, op.result)
    return op.set_operand(0, source.source) if again else None


@simplifies(reinterpret_cast)
def reinterpret_nothing(op: Op) -> Op | None:
    """reinterpret_cast(m) => cast(m), if it has m's own offset, sizes and strides"""
    source: Any = op.source
    given = [*op.offsets, *op.sizes, *op.strides]
    if isinstance(source, extract_strided_metadata):
        parts = source.op.results[1:]  # type: ignore[attr-defined]
        source = source.source
        own = [v if n is None else n for n, v in zip(_metadata(source.type), parts)]
        unchanged = same(given, own) or given == list(parts)
    else:
        unchanged = source.type.shape is not None and list(folded(given)) == _metadata(source.type)
    if unchanged and cast.compatible(source.type, type_of(op)):
        return op.replace(cast(source, op.type))
    return None


@simplifies(reinterpret_cast)
def refine_reinterpretation(op: Op) -> Op | None:
    """reinterpret_cast(m, constants) => cast(reinterpret_cast(m, numbers))"""
    offsets, sizes, strides = lists = folded_slice(op)
    if lists == slice_lists(op):
        return None
    return rebuilt(op, cast, lambda: reinterpret_cast(op.source, offsets[0], sizes, strides))


def _metadata(type_: Any) -> list[int | None]:
    """The static offset, sizes and strides of a ranked type, with None for dynamic ones."""
    layout = strided(type_)
    strides = layout.strides if layout else [None] * len(type_.shape)
    return [layout.offset if layout else None, *type_.shape, *strides]


@simplifies(extract_strided_metadata)
def static_metadata(op: Op) -> Op | None:
    """A result of extract_strided_metadata(m) => a constant, if it is static in m's type"""
    for value, number in zip(op.results[1:], _metadata(op.source.type)):
        if number is not None and value.is_used:
            return op.track(value.replace_uses(as_value(number))).unwrap()
    return None


@simplifies(transpose)
def join_transposes(op: Op) -> Op | None:
    """transpose(transpose(m, p), q) => transpose(m, p after q)"""
    inner: Any = op.source
    if not isinstance(inner, transpose) or inner.source in (inner, op.result):
        return None
    order = [inner.permutation[at] for at in op.permutation]
    if order == sorted(order):
        return rebuilt(op, cast, lambda: cast(inner.source, op.type))
    return rebuilt(op, cast, lambda: transpose(inner.source, order, type=op.type))


@simplifies(collapse_shape, expand_shape)
def join_memref_reshapes(op: Op) -> Op | None:
    """reshape(reshape(m)) => reshape(m), if a single collapse or expansion is equivalent"""
    if _has_opaque_layout(op):
        return None
    return shared.merge_reshapes(op, cast, collapse_shape, expand_shape)


@simplifies(collapse_shape)
def refine_memref_collapse(op: Op) -> Op | None:
    """collapse_shape(cast(m)) => cast(collapse_shape(m)), if the cast only erases static sizes"""
    return shared.refine_collapse(op, cast)


@simplifies(expand_shape)
def refine_memref_expansion(op: Op) -> Op | None:
    """expand_shape(cast(m), constants) => cast(expand_shape(m, numbers))"""
    return shared.refine_expansion(op, cast)


_SCOPE_ENDS = ("func.return", "memref.alloca_scope.return")


@simplifies(alloca_scope)
def inline_alloca_scope(op: Op) -> Op | None:
    """alloca_scope { body } => body, if it has no stack allocation, or ends the outer scope"""
    ends_too = op.next is not None and op.next.name in _SCOPE_ENDS
    inside = [] if ends_too else list(op.children())
    while inside:
        inner = inside.pop()
        if inner.name == alloca.op_name or inner.traits.effects is None:
            return None
        if inner.name != op.name:
            inside += inner.children()
    return op.inline(op.body.entry)
