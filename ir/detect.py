"""Recognising MLIR handles without importing MLIR, so that work on trees never loads it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, TypeGuard

if TYPE_CHECKING:
    from .mlir.ssa.op import Op

_MODULE = f"{__package__}.mlir.ssa.op"


def is_op(value: object) -> TypeGuard[Op]:
    """`isinstance(value, Op)`. No `Op` can exist before its module is imported."""
    return isinstance(value, getattr(sys.modules.get(_MODULE), "Op", ()))
