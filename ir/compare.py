"""Structural equality, for any IR."""

from typing import Any

from . import tree
from .core.handle import Handle


def equivalent(a: Any, b: Any) -> bool:
    """Whether two handles, or two bare trees, hold the same structure.

    Ops may differ in locations and in the names of values and blocks. In trees, data must agree in
    type, and floats in their bits: 1, 1.0 and True all differ, as do 0.0 and -0.0.
    """
    if isinstance(a, Handle) and type(a) is type(b):
        return a.ir_equivalent(b)
    a, b = (each.node if isinstance(each, tree.Cursor) else each for each in (a, b))
    return tree.same_tree(a, b)
