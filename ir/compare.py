"""Structural equality, for both kinds of IR."""

from typing import Any

from .ssa.compare import same_op
from .ssa.op import Op
from .tree.compare import same_tree
from .tree.cursor import Cursor


def equivalent(a: Any, b: Any) -> bool:
    """Do two handles, or two bare trees, hold the same structure?

    Ops may differ in locations and in the names of values and blocks. In trees, data must agree in
    type and floats in their bits: 1, 1.0 and True all differ, as do 0.0 and -0.0.
    """
    if isinstance(a, Op) and isinstance(b, Op):
        return same_op(a, b)
    return same_tree(a.node if isinstance(a, Cursor) else a, b.node if isinstance(b, Cursor) else b)
