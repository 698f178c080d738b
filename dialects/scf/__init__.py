"""The scf dialect: structured control flow."""

from ...ir.exports import deferred
from . import (
    branch_rules as branch_rules,
    grid_rules as grid_rules,
    loop_rules as loop_rules,
    refining as refining,
)
from .branches import execute_region, if_, index_switch
from .grids import forall, parallel
from .loops import for_, while_
from .terminators import condition, in_parallel, reduce, reduce_return, yield_

if not deferred(__name__):
    from .carrying import add_carried
    from .lowering import to_cf
    from .transforms import fuse, interchange, peel, tile, unroll, unroll_fully

__all__ = [
    "add_carried",
    "condition",
    "execute_region",
    "for_",
    "forall",
    "fuse",
    "if_",
    "in_parallel",
    "index_switch",
    "interchange",
    "parallel",
    "peel",
    "reduce",
    "reduce_return",
    "tile",
    "to_cf",
    "unroll",
    "unroll_fully",
    "while_",
    "yield_",
]
