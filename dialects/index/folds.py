"""Folding the index ops, by arith's evaluators.

An index has 32 or 64 bits, as the target decides, so an op folds only if both widths agree.
"""

from typing import Any

from ...drivers import simplifies
from ...ir import Op, Value, kit
from ...ir.mlir.attributes import IntegerType, index
from ...ir.mlir.kit.opdef import Folded
from .. import arith
from ..arith.ops.elements import signed
from ..arith.ops.elementwise import EVALUATORS, FoldContext
from ..arith.ops.predicates import holds
from . import generated as ops

_BINARY = ops.add, ops.sub, ops.mul, ops.and_, ops.or_, ops.xor, ops.shl, ops.shrs, ops.shru
_DIVISIONS = ops.divs, ops.divu, ops.ceildivs, ops.ceildivu, ops.floordivs, ops.rems, ops.remu
_WIDTHS = 32, 64


def _bits(value: Value, width: int) -> int | None:
    number: Any = value.value if isinstance(value, ops.constant) else arith.constant_value(value)
    return None if number is None else int(number) % (1 << width)


def _evaluate(op: Op, width: int) -> int | None:
    """The bits of a binary op's result. `index.divs` is `arith.divsi`, and so on."""
    a, b = (_bits(each, width) for each in op.operands)
    if a is None or b is None:
        return None
    if isinstance(op, ops.cmp):
        a, b = (signed(a, width), signed(b, width)) if op.pred[0] == "s" else (a, b)
        return holds(op.pred[-2:], a, b)
    evaluate = EVALUATORS[op.name.replace("index.", "arith.") + "i"]
    bits: Any = evaluate(FoldContext(op, [], IntegerType(width)), a, b)
    return None if bits is None else int(bits) % (1 << width)


@kit.attach(*_BINARY, *_DIVISIONS, ops.maxs, ops.maxu, ops.mins, ops.minu, ops.cmp)
class Binary(kit.GeneratedOp):
    ir_folds_only_constants = True

    @classmethod
    def fold(cls, op: Op) -> Folded:
        narrow, wide = (_evaluate(op, width) for width in _WIDTHS)
        if wide is None or narrow != wide % (1 << 32):
            return None
        return ops.constant(signed(wide, 64)) if op.type is index else ops.bool_constant(wide)


@kit.attach(ops.casts, ops.castu)
class Cast(kit.GeneratedOp):
    ir_folds_only_constants = True

    @classmethod
    def fold(cls, op: Any) -> Folded:
        source, target = op.input.type, op.type

        def extended(width: int) -> int | None:
            bits = _bits(op.input, width)
            return signed(bits, width) if bits and isinstance(op, ops.casts) else bits

        if source is not index:
            number = extended(source.width) if 0 < source.width <= 64 else None
            return None if number is None else ops.constant(signed(number % (1 << 64), 64))
        if target is index or target.signedness != "signless" or not 0 < target.width <= 64:
            return None
        narrow, wide = map(extended, _WIDTHS)
        if narrow is None or wide is None or (narrow - wide) % (1 << target.width):
            return None
        return arith.constant(wide, target)


@simplifies(ops.add, ops.sub, ops.or_, ops.xor, ops.shl, ops.shrs, ops.shru)
def index_right_zero(op: Op) -> Op | None:
    """x op 0 => x"""
    return op.replace(op.lhs) if _bits(op.rhs, 64) == 0 else None


@simplifies(ops.mul, ops.divs, ops.divu, ops.ceildivs, ops.ceildivu, ops.floordivs)
def index_right_one(op: Op) -> Op | None:
    """x op 1 => x"""
    return op.replace(op.lhs) if _bits(op.rhs, 64) == 1 else None


@simplifies(ops.mul, ops.and_)
def index_times_zero(op: Op) -> Op | None:
    """x op 0 => 0"""
    return op.replace(op.rhs) if _bits(op.rhs, 64) == 0 else None


@simplifies(ops.cmp)
def index_compare_self(op: Op) -> Op | None:
    """cmp(x, x) => true or false"""
    return op.replace(ops.bool_constant(holds(op.pred[-2:], 0, 0))) if op.lhs == op.rhs else None
