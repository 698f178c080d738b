from .ops.access import copy as copy, load as load, store as store
from .ops.allocation import (
    alloc as alloc,
    alloca as alloca,
    alloca_scope as alloca_scope,
    alloca_scope_return as alloca_scope_return,
    dealloc as dealloc,
    realloc as realloc,
)
from .ops.atomics import (
    atomic_rmw as atomic_rmw,
    atomic_yield as atomic_yield,
    generic_atomic_rmw as generic_atomic_rmw,
)
from .ops.globals import get_global as get_global, global_ as global_
from .ops.queries import (
    assume_alignment as assume_alignment,
    cast as cast,
    dim as dim,
    distinct_objects as distinct_objects,
    extract_aligned_pointer_as_index as extract_aligned_pointer_as_index,
    extract_strided_metadata as extract_strided_metadata,
    memory_space_cast as memory_space_cast,
    rank as rank,
)
from .ops.reshapes import (
    collapse_shape as collapse_shape,
    expand_shape as expand_shape,
    reshape as reshape,
    transpose as transpose,
)
from .ops.transfers import dma_start as dma_start, dma_wait as dma_wait, prefetch as prefetch
from .ops.views import reinterpret_cast as reinterpret_cast, subview as subview, view as view
