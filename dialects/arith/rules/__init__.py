"""The canonicalization rules of arith, which also form the group `simplify`.

They expect the constant operand of a commutative op on the right. A rule may replace poison or
undefined behaviour with a defined value, but never the reverse.
"""

from ....drivers.mlir.canonicalize import constant_to_right as _commute
from ....drivers.mlir.folding import fold
from ....ir import Op
from ....strategies import Group, rule
from .. import folds  # noqa: F401  (importing it registers the evaluators)
from ..ops.elementwise import Elementwise
from ..ops.floats import FloatBinary
from ..ops.integers import IntegerBinary, WideProduct, addui_extended
from . import (
    casts as conversions,
    comparisons as comparing,
    extended,
    floats as floating,
    identities,
    reassociation as regrouping,
    selects as selecting,
)


@rule(Elementwise)
def fold_constants(op: Op) -> Op | None:
    """op(m, n) => the result as a constant, if m and n are constants"""
    folded: Op | None = fold.function(op)
    return folded


@rule(IntegerBinary, FloatBinary, WideProduct, addui_extended)
def constant_to_right(op: Op) -> Op | None:
    """n op x => x op n, if op is commutative, n is a constant and x is not"""
    swapped: Op | None = _commute.function(op)
    return swapped


simplify = Group(
    "arith",
    fold_constants,
    constant_to_right,
    *identities.RULES,
    *regrouping.RULES,
    *extended.RULES,
    *conversions.RULES,
    *comparing.RULES,
    *selecting.RULES,
    *floating.RULES,
)
"""The group `arith`: constant folding and the algebraic rules of this dialect."""
