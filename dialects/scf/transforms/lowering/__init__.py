"""Lowering structured control flow to branches."""

from .....drivers import convert
from .....strategies.core import Strategy, constant
from .branches import lower_execute_region, lower_for, lower_if, lower_index_switch, lower_while
from .parallel import lower_forall, lower_parallel

RULES = (
    lower_for,
    lower_while,
    lower_if,
    lower_index_switch,
    lower_execute_region,
    lower_parallel,
    lower_forall,
)


@constant
def to_cf() -> Strategy:
    """Replace every op of scf, here and below, by blocks and branches.

    Results, counters and carried values become block arguments of the same names. A counter never
    wraps: unless a step of 1 or constant bounds rule that out, the loop gets a comparison and a
    `select` that stop it at its upper bound.
    """
    return convert(RULES, legal=["arith", "cf"], illegal=["scf"])
