"""Runs MLIR programs as Python source, as machine code or with JAX, and reads JAX functions."""

from .comparing import same_results
from .compiled import compile_module, to_python
from .errors import (
    ArgumentError,
    AssertionFailed,
    ExecutionError,
    LimitExceeded,
    UndefinedBehaviour,
    Unsupported,
)
from .expansions import expands
from .jax.lowering import from_jax

__all__ = [
    "ArgumentError",
    "AssertionFailed",
    "ExecutionError",
    "LimitExceeded",
    "UndefinedBehaviour",
    "Unsupported",
    "compile_module",
    "expands",
    "from_jax",
    "same_results",
    "to_python",
]
