"""Rules for comparisons that have a known result or a simpler form."""

import math

from ....ir import Op
from ..folds import ieee
from ..ops.casts import extsi, extui, sitofp, uitofp
from ..ops.comparisons import cmpf, cmpi
from ..ops.constants import constant
from ..ops.elements import elements, limits, signed, splat, width_of
from ..ops.integers import xori
from ..ops.predicates import (
    holds,
    holds_for_floats,
    integer_predicate,
    invert_float_predicate,
    invert_predicate,
    swap_predicate,
)
from .casts import common_extension, format_of
from .equations import Replacement, defining_op, equation


@equation(cmpi, cmpf)
def compare_constant_last(op: Op) -> Replacement:
    """n < x => x > n, and likewise for other predicates, if n is a constant and x is not"""
    n, x = op.operands
    if not elements(n) or elements(x):
        return None
    predicate = swap_predicate(op.predicate)
    return cmpi(predicate, x, n) if isinstance(op, cmpi) else cmpf(predicate, x, n, op.fastmath)


@equation(cmpi, repeats=True)
def compare_to_self(op: Op) -> Replacement:
    """x <= x => true, x < x => false, and so on"""
    x, y = op.operands
    return constant(holds(op.predicate[-2:], 0, 0), op.type) if x == y else None


@equation(cmpi, fed_by=[constant])
def compare_to_limit(op: Op) -> Replacement:
    """x < minimum => false, x <= maximum => true, and so on, for the limits of the type"""
    y = op.operands[1]
    if (n := splat(y)) is None or op.predicate in ("eq", "ne"):
        return None
    width, is_signed = width_of(y.type), op.predicate.startswith("s")
    n = signed(n, width) if is_signed else n
    first, last = (holds(op.predicate[1:], limit, n) for limit in limits(width, is_signed))
    return constant(first, op.type) if first == last else None


@equation(cmpi, fed_by=[constant])
def compare_bit(op: Op) -> Replacement:
    """x == true => x and x != false => x"""
    x, y = op.operands
    return x if x.type is op.type and (op.predicate, splat(y)) in (("eq", 1), ("ne", 0)) else None


@equation(cmpi, fed_by=[extsi, extui])
def compare_unextended(op: Op) -> Replacement:
    """ext x < ext y => x < y and ext x < n => x < n, and so on

    x and y must have the same type and kind of extension, and n must fit the type of x.
    Zero-extended values are compared as unsigned.
    """
    left, right = op.operands
    if not (extension := defining_op(left, extsi, extui)):
        return None
    x, is_signed = extension.operands[0], isinstance(extension, extsi)
    predicate = op.predicate if is_signed else integer_predicate(op.predicate[-2:], False)
    if extended := common_extension(op):
        return cmpi(predicate, x, extended[2])
    if (n := splat(right)) is None:
        return None
    n = signed(n, width_of(right.type)) if is_signed else n
    least, greatest = limits(width_of(x.type), is_signed)
    return cmpi(predicate, x, constant(n, x.type)) if least <= n <= greatest else None


@equation(xori, fed_by=[cmpi, cmpf])
def negate_comparison(op: Op) -> Replacement:
    """not (x < y) => x >= y, and so on. For floats, ordered and unordered are swapped too."""
    outcome, flip = op.operands
    if splat(flip) != 1:
        return None
    match outcome:
        case cmpi(predicate, x, y):
            return cmpi(invert_predicate(predicate), x, y)
        case cmpf(predicate, x, y, flags):
            return cmpf(invert_float_predicate(predicate), x, y, flags)
    return None


@equation(cmpf)
def compare_regardless(op: Op) -> Replacement:
    """cmpf(x, y) => true or false, if that is the predicate or y is a NaN"""
    y = op.operands[1]
    is_nan = (bits := splat(y)) is not None and ieee.is_nan(format_of(y.type).decode(bits))
    if is_nan or op.predicate in ("true", "false"):
        return constant(holds_for_floats(op.predicate, math.nan, math.nan), op.type)
    return None


@equation(cmpf)
def compare_as_integers(op: Op) -> Replacement:
    """itofp x < c => x < n, true or false, and so on, if the conversion is exact"""
    left, right = op.operands
    conversion = defining_op(left, sitofp, uitofp)
    if not conversion or (bits := splat(right)) is None:
        return None
    x, format = conversion.operands[0], format_of(left.type)
    if not ieee.includes_integers(format, width_of(x.type)):
        return None
    c, relation = format.decode(bits), op.predicate[1:]
    is_signed = conversion.name == sitofp.op_name
    least, greatest = limits(width_of(x.type), is_signed)
    depends_on_x = least <= c <= greatest and (
        relation in ("lt", "le", "gt", "ge") or (relation in ("eq", "ne") and c == int(c))
    )
    if not depends_on_x:
        return constant(holds_for_floats(op.predicate, least, c), op.type)
    n = math.ceil(c) if relation in ("lt", "ge") else math.floor(c)
    return cmpi(integer_predicate(relation, is_signed), x, constant(n, x.type))


RULES = (
    compare_constant_last,
    compare_to_self,
    compare_to_limit,
    compare_bit,
    compare_unextended,
    negate_comparison,
    compare_regardless,
    compare_as_integers,
)
