"""Buffers in memory."""

from .access import copy, load, store
from .allocation import Allocation, alloc, alloca, dealloc
from .globals import get_global, global_
from .queries import cast, dim

__all__ = [
    "Allocation",
    "alloc",
    "alloca",
    "cast",
    "copy",
    "dealloc",
    "dim",
    "get_global",
    "global_",
    "load",
    "store",
]
