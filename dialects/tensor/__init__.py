"""The tensor dialect: immutable arrays."""

from . import refining, rules  # noqa: F401 (importing them attaches them to the ops)
from .access import extract, insert
from .creation import empty, from_elements, generate, splat, yield_
from .gathering import gather, scatter
from .growing import concat, pad
from .queries import bitcast, cast, dim, rank
from .reshapes import collapse_shape, expand_shape, reshape
from .slices import extract_slice, insert_slice, parallel_insert_slice

__all__ = [
    "bitcast",
    "cast",
    "collapse_shape",
    "concat",
    "dim",
    "empty",
    "expand_shape",
    "extract",
    "extract_slice",
    "from_elements",
    "gather",
    "generate",
    "insert",
    "insert_slice",
    "pad",
    "parallel_insert_slice",
    "rank",
    "reshape",
    "scatter",
    "splat",
    "yield_",
]
