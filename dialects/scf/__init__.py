"""The scf dialect: structured control flow."""

from .branches import execute_region, if_, index_switch
from .grids import forall, parallel
from .loops import for_, while_
from .terminators import condition, in_parallel, reduce, reduce_return, yield_

__all__ = [
    "condition",
    "execute_region",
    "for_",
    "forall",
    "if_",
    "in_parallel",
    "index_switch",
    "parallel",
    "reduce",
    "reduce_return",
    "while_",
    "yield_",
]
