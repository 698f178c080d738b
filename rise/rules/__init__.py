"""RISE's rewrite rules. Each preserves the type and the value of a term."""

from .calculus import beta_reduction, eta_abstraction, eta_reduction
from .loops import parallel, sequential, sequential_reduce, unroll, vectorize
from .maps import (
    add_id,
    add_split,
    id_to_copy,
    id_to_transposes,
    lift_id,
    map_fission,
    map_fusion,
    move_transpose,
    split_first,
    split_join,
    swap_maps,
)
from .reductions import block_reduce, fission_reduce, fuse_reduce_map, lift_reduce

__all__ = [
    "add_id",
    "add_split",
    "beta_reduction",
    "block_reduce",
    "eta_abstraction",
    "eta_reduction",
    "fission_reduce",
    "fuse_reduce_map",
    "id_to_copy",
    "id_to_transposes",
    "lift_id",
    "lift_reduce",
    "map_fission",
    "map_fusion",
    "move_transpose",
    "parallel",
    "sequential",
    "sequential_reduce",
    "split_first",
    "split_join",
    "swap_maps",
    "unroll",
    "vectorize",
]
