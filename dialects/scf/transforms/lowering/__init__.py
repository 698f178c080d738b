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
    """Lower every scf op, this one and those nested in it, to blocks and branches.

    Results, induction variables and loop-carried values become block arguments of the same names.
    An induction variable never wraps: unless a step of 1 or constant bounds rule that out, the loop
    gets a comparison and a `select` that clamp it to the upper bound.
    """
    return convert(RULES, legal=["arith", "cf"], illegal=["scf"])
