"""The memref dialect: buffers in memory, and views of them."""

from . import rules  # noqa: F401 (importing them attaches them to the ops)
from .access import copy, load, store
from .allocation import alloc, alloca, alloca_scope, alloca_scope_return, dealloc, realloc
from .atomics import atomic_rmw, atomic_yield, generic_atomic_rmw
from .globals import get_global, global_
from .queries import (
    assume_alignment,
    cast,
    dim,
    distinct_objects,
    extract_aligned_pointer_as_index,
    extract_strided_metadata,
    memory_space_cast,
    rank,
)
from .reshapes import collapse_shape, expand_shape, reshape, transpose
from .transfers import dma_start, dma_wait, prefetch
from .views import reinterpret_cast, subview, view

__all__ = [
    "alloc",
    "alloca",
    "alloca_scope",
    "alloca_scope_return",
    "assume_alignment",
    "atomic_rmw",
    "atomic_yield",
    "cast",
    "collapse_shape",
    "copy",
    "dealloc",
    "dim",
    "distinct_objects",
    "dma_start",
    "dma_wait",
    "expand_shape",
    "extract_aligned_pointer_as_index",
    "extract_strided_metadata",
    "generic_atomic_rmw",
    "get_global",
    "global_",
    "load",
    "memory_space_cast",
    "prefetch",
    "rank",
    "realloc",
    "reinterpret_cast",
    "reshape",
    "store",
    "subview",
    "transpose",
    "view",
]
