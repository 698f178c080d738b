"""Rules that shorten chains of casts, or move an op before a cast."""

from ....ir import Op, Value
from ....ir.mlir.attributes import FloatType, MemRefType, Type, index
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
from .equations import Replacement, class_of, defining_op, equation

_RESIZES = (extsi, extui, trunci, index_cast, index_castui)


@equation(*_RESIZES)
def resize_once(op: Op) -> Replacement:
    """resize(resize(x)) => resize(x) or x, for integers and indices

    It does not apply to an extension of a truncation, or to a zero extension of a sign extension.
    """
    middle = op.operands[0]
    if not (first := defining_op(middle, *_RESIZES)):
        return None
    x = first.operands[0]
    start, between, end = map(width_of, (x.type, middle.type, op.type))
    is_signed, next_signed = (isinstance(each, extsi | index_cast) for each in (first, op))
    if isinstance(x.type, MemRefType):
        return None
    if end > between and (between < start or (start < between and is_signed and not next_signed)):
        return None
    return _resized(x, op.type, next_signed if start == between else is_signed)


@equation(andi, ori, xori, fed_by=[extsi, extui])
def extend_last(op: Op) -> Replacement:
    """ext x op ext y => ext (x op y), for &, | and ^, if the types and extensions match"""
    if not (extended := common_extension(op)):
        return None
    extension, x, y = extended
    moved: Replacement = class_of(extension)(class_of(op)(x, y), op.type)
    return moved


@equation(bitcast)
def bitcast_once(op: Op) -> Replacement:
    """bitcast(bitcast x) => bitcast x, and bitcast x => x if the type is the same"""
    x = op.operands[0]
    if x.type is op.type:
        return x
    inner = defining_op(x, class_of(op))
    return bitcast(inner.operands[0], op.type) if inner else None


@equation(IntegerToFloat)
def convert_unextended(op: Op) -> Replacement:
    """itofp(extui x) => uitofp x and sitofp(extsi x) => sitofp x"""
    match op:
        case IntegerToFloat(extui(x)):
            return uitofp(x, op.type)
        case sitofp(extsi(x)):
            return sitofp(x, op.type)
    return None


@equation(extf, truncf)
def skip_exact_extension(op: Op) -> Replacement:
    """convert(extf x) => convert x or x, if the extension is exact"""
    if not (inner := defining_op(op.operands[0], extf)):
        return None
    x = inner.operands[0]
    if not ieee.includes(format_of(inner.type), format_of(x.type)):
        return None
    if x.type is op.type:
        return x
    if width_of(op.type) < width_of(x.type):
        return truncf(x, op.type, op.rounding, op.fastmath or None)
    is_exact = ieee.includes(format_of(op.type), format_of(x.type))
    if width_of(op.type) > width_of(x.type) and is_exact:
        return extf(x, op.type, op.fastmath or None)
    return None


@equation(truncf)
def round_integer_once(op: Op) -> Replacement:
    """truncf(itofp x) => itofp x, if itofp is exact and truncf has the default rounding mode"""
    inner = defining_op(op.operands[0], sitofp, uitofp)
    if not inner or op.rounding is not None:
        return None
    x = inner.operands[0]
    exact = ieee.includes_integers(format_of(inner.type), width_of(x.type))
    return class_of(inner)(x, op.type) if exact and format_of(op.type).specials == "ieee" else None


@equation(extf)
def contract_round_trip(op: Op) -> Replacement:
    """extf(truncf x) => x, if both have the flag `contract`, which allows skipping a rounding"""
    inner = defining_op(op.operands[0], truncf)
    if inner and "contract" in op.fastmath & inner.fastmath and inner.operands[0].type is op.type:
        return inner.operands[0]
    return None


def common_extension(op: Op) -> tuple[Op, Value, Value] | None:
    """Match `op(ext x, ext y)` with equal types and extensions. Returns one ext, x and y."""
    left, right = op.operands
    if not (first := defining_op(left, extsi, extui)):
        return None
    second = defining_op(right, class_of(first))
    if not second or first.operands[0].type is not second.operands[0].type:
        return None
    return first, first.operands[0], second.operands[0]


def format_of(type_: Type) -> FloatFormat:
    element = element_of(type_)
    assert isinstance(element, FloatType)
    return element.format


def _resized(x: Value, type_: Type, is_signed: bool) -> Replacement:
    source, target = element_of(x.type), element_of(type_)
    if source is target:
        return x
    if index in (source, target):
        return (index_cast if is_signed else index_castui)(x, type_)
    if width_of(target) < width_of(source):
        return trunci(x, type_)
    return (extsi if is_signed else extui)(x, type_)


RULES = (
    resize_once,
    extend_last,
    bitcast_once,
    convert_unextended,
    skip_exact_extension,
    round_integer_once,
    contract_round_trip,
)
