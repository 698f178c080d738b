"""Runs MLIR programs by translating them to Python source."""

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

__all__ = [
    "ArgumentError",
    "AssertionFailed",
    "ExecutionError",
    "LimitExceeded",
    "UndefinedBehaviour",
    "Unsupported",
    "compile_module",
    "same_results",
    "to_python",
]
