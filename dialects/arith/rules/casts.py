"""Rules that shorten chains of casts, or move an op before a cast."""

from typing import Any

from ....ir import Op, Value
from ....ir.mlir.attributes import MemRefType, Type, index
from ....ir.mlir.attributes.floats import FloatFormat
from ....ir.mlir.kit.constraints import element_of
from ..folds import ieee
from ..ops.casts import (
    IntegerToFloat,
    bitcast,
    extf,
    extsi,
    extui,
    index_cast,
    index_castui,
    sitofp,
    truncf,
    trunci,
    uitofp,
)
from ..ops.elements import width_of
from ..ops.integers import andi, ori, xori
from .equations import Equal, equation, like, made_by

_RESIZES = (extsi, extui, trunci, index_cast, index_castui)


@equation(*_RESIZES)
def resize_once(op: Op) -> Equal:
    """resize(resize(x)) => resize(x) or x, for integers and indices

    It does not apply to an extension of a truncation, or to a zero extension of a sign extension.
    """
    middle = op.operands[0]
    if not (first := made_by(middle, *_RESIZES)):
        return None
    x = first.operands[0]
    start, between, end = map(width_of, (x.type, middle.type, op.type))
    by_sign, then_by_sign = (isinstance(each, extsi | index_cast) for each in (first, op))
    if isinstance(x.type, MemRefType):
        return None
    if end > between and (between < start or (start < between and by_sign and not then_by_sign)):
        return None
    return _resized(x, op.type, then_by_sign if start == between else by_sign)


@equation(andi, ori, xori, fed_by=[extsi, extui])
def extend_last(op: Op) -> Equal:
    """ext x op ext y => ext (x op y), for &, | and ^, if the types and extensions match"""
    if not (extended := extended_alike(op)):
        return None
    extension, x, y = extended
    moved: Equal = like(extension)(like(op)(x, y), op.type)
    return moved


@equation(bitcast)
def bitcast_once(op: Op) -> Equal:
    """bitcast(bitcast x) => bitcast x, and bitcast x => x if the type is the same"""
    x = op.operands[0]
    if x.type is op.type:
        return x
    inner = made_by(x, like(op))
    return bitcast(inner.operands[0], op.type) if inner else None


@equation(IntegerToFloat)
def convert_unextended(op: Op) -> Equal:
    """itofp(extui x) => uitofp x and sitofp(extsi x) => sitofp x"""
    match op:
        case IntegerToFloat(extui(x)):
            return uitofp(x, op.type)
        case sitofp(extsi(x)):
            return sitofp(x, op.type)
    return None


@equation(extf, truncf)
def skip_exact_extension(op: Op) -> Equal:
    """convert(extf x) => convert x or x, if the extension is exact"""
    if not (inner := made_by(op.operands[0], extf)):
        return None
    x = inner.operands[0]
    if not ieee.includes(format_of(inner.type), format_of(x.type)):
        return None
    if x.type is op.type:
        return x
    if width_of(op.type) < width_of(x.type):
        return truncf(x, op.type, op.rounding, op.fastmath or None)
    if width_of(op.type) > width_of(x.type) and ieee.includes(
        format_of(op.type), format_of(x.type)
    ):
        return extf(x, op.type, op.fastmath or None)
    return None


@equation(truncf)
def round_integer_once(op: Op) -> Equal:
    """truncf(itofp x) => itofp x, if itofp is exact and truncf has the default rounding mode"""
    inner = made_by(op.operands[0], sitofp, uitofp)
    if not inner or op.rounding is not None:
        return None
    x = inner.operands[0]
    exact = ieee.includes_integers(format_of(inner.type), width_of(x.type))
    return like(inner)(x, op.type) if exact and format_of(op.type).specials == "ieee" else None


@equation(extf)
def contract_round_trip(op: Op) -> Equal:
    """extf(truncf x) => x, if both have the flag `contract`, which allows skipping a rounding"""
    inner = made_by(op.operands[0], truncf)
    if inner and "contract" in op.fastmath & inner.fastmath and inner.operands[0].type is op.type:
        return inner.operands[0]
    return None


def extended_alike(op: Op) -> tuple[Op, Value, Value] | None:
    """Match `op(ext x, ext y)` with equal types and extensions. Returns one ext, x and y."""
    left, right = op.operands
    if not (first := made_by(left, extsi, extui)):
        return None
    second = made_by(right, like(first))
    if not second or first.operands[0].type is not second.operands[0].type:
        return None
    return first, first.operands[0], second.operands[0]


def format_of(type_: Type) -> FloatFormat:
    element: Any = element_of(type_)
    found: FloatFormat = element.format
    return found


def _resized(x: Value, type_: Type, by_sign: bool) -> Equal:
    source, target = element_of(x.type), element_of(type_)
    if source is target:
        return x
    if index in (source, target):
        return (index_cast if by_sign else index_castui)(x, type_)
    if width_of(target) < width_of(source):
        return trunci(x, type_)
    return (extsi if by_sign else extui)(x, type_)


RULES = (
    resize_once,
    extend_last,
    bitcast_once,
    convert_unextended,
    skip_exact_extension,
    round_integer_once,
    contract_round_trip,
)
