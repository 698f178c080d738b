"""The pdl dialect: rewrite patterns written as IR, and the means to make them rules."""

from .driving import apply
from .loading import load
from .model import PatternError
from .ops import (
    apply_native_constraint,
    apply_native_rewrite,
    attribute,
    erase,
    operand,
    operands,
    operation,
    pattern,
    range_,
    replace,
    result,
    results,
    rewrite,
    type_,
    types,
)

__all__ = [
    "PatternError",
    "apply",
    "apply_native_constraint",
    "apply_native_rewrite",
    "attribute",
    "erase",
    "load",
    "operand",
    "operands",
    "operation",
    "pattern",
    "range_",
    "replace",
    "result",
    "results",
    "rewrite",
    "type_",
    "types",
]
