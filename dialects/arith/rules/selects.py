"""Rules for `select`.

`select(c, x, false)` is not rewritten to `c & x`, which would be poison whenever x is.
"""

from ....ir import Op
from ....ir.mlir.attributes import IntegerType, i1
from ....ir.mlir.kit.constraints import element_of, with_element
from ..ops.casts import extui
from ..ops.comparisons import cmpi, select
from ..ops.constants import constant
from ..ops.elements import splat
from ..ops.integers import maxsi, maxui, minsi, minui, xori
from ..ops.predicates import swap_predicate
from .equations import Replacement, defining_op, equation

_EXTREMES = {"sl": minsi, "sg": maxsi, "ul": minui, "ug": maxui}


@equation(select)
def select_same(op: Op) -> Replacement:
    """select(c, x, x) => x"""
    _, x, y = op.operands
    return x if x == y else None


@equation(select)
def select_by_negation(op: Op) -> Replacement:
    """select(not c, x, y) => select(c, y, x)"""
    c, x, y = op.operands
    flip = defining_op(c, xori)
    return select(flip.lhs, y, x) if flip and splat(flip.rhs) == 1 else None


@equation(select)
def select_again(op: Op) -> Replacement:
    """select(c, select(c, x, _), y) => select(c, x, y), and likewise in the other operand"""
    c, x, y = op.operands
    if (inner := defining_op(x, select)) and inner.operands[0] == c:
        return select(c, inner.operands[1], y)
    if (inner := defining_op(y, select)) and inner.operands[0] == c:
        return select(c, x, inner.operands[2])
    return None


@equation(select)
def select_compared(op: Op) -> Replacement:
    """select(x == y, x, y) => y, select(x < y, x, y) => min(x, y), and so on, for integers"""
    c, x, y = op.operands
    test = defining_op(c, cmpi)
    if not test or test.operands not in ((x, y), (y, x)):
        return None
    predicate = test.predicate if test.operands[0] == x else swap_predicate(test.predicate)
    if predicate in ("eq", "ne"):
        return y if predicate == "eq" else x
    return _EXTREMES[predicate[:2]](x, y)


@equation(select)
def select_bit(op: Op) -> Replacement:
    """select(c, 1, 0) => extui c and select(c, 0, 1) => extui (not c), if the shapes match"""
    c, x, y = op.operands
    if (splat(x), splat(y)) not in ((1, 0), (0, 1)):
        return None
    element = element_of(op.type)
    if not isinstance(element, IntegerType) or element.signedness != "signless":
        return None
    if c.type is not with_element(op.type, i1):
        return None
    bit = c if splat(x) else xori(c, constant(1, c.type))
    return bit if c.type is op.type else extui(bit, op.type)


RULES = (select_same, select_by_negation, select_again, select_compared, select_bit)
