"""Recognising handles without importing their IR, so that work on one never loads the other."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, TypeGuard

if TYPE_CHECKING:
    from .mlir.ssa.op import Op
    from .tree.cursor import Cursor

_OP, _CURSOR = f"{__package__}.mlir.ssa.op", f"{__package__}.tree.cursor"


def is_op(value: object) -> TypeGuard[Op]:
    """`isinstance(value, Op)`. No `Op` can exist before its module is imported."""
    return isinstance(value, getattr(sys.modules.get(_OP), "Op", ()))


def is_cursor(value: object) -> TypeGuard[Cursor]:
    """`isinstance(value, Cursor)`, likewise."""
    return isinstance(value, getattr(sys.modules.get(_CURSOR), "Cursor", ()))
