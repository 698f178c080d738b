"""What StableHLO's ops have in common, and the families of elementwise ops."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from ...ir import Attribute, Op, attributes, kit
from . import generated
from .directives import DIRECTIVES, same_types

_UNARY = """abs cbrt ceil convert cosine count_leading_zeros exponential exponential_minus_one floor
    imag is_finite log log_plus_one logistic negate not_ popcnt real round_nearest_afz
    round_nearest_even rsqrt sign sine sqrt tan tanh"""
_BINARY = """add and_ atan2 divide maximum minimum multiply or_ power remainder shift_left
    shift_right_arithmetic shift_right_logical subtract xor"""
_CHECKED_AT_RUN_TIME = """custom_call dynamic_broadcast_in_dim dynamic_conv dynamic_gather
    dynamic_iota dynamic_pad dynamic_reshape real_dynamic_slice set_dimension_size
    optimization_barrier"""
_NEVER_SPECULATED = frozenset(f"stablehlo.{name}" for name in _CHECKED_AT_RUN_TIME.split())


class _Array(kit.DenseArray):
    """An array, which older versions of StableHLO stored as `dense<...>`."""

    def accepts(self, attribute: Attribute) -> bool:
        if isinstance(attribute, attributes.DenseElementsAttr):
            return attribute.type.element is self.element
        return super().accepts(attribute)


_ARRAYS: dict[Any, _Array] = {kit.I64_ARRAY: _Array("i64"), kit.BOOL_ARRAY: _Array("i1")}


def ops_of(module: ModuleType) -> list[type[kit.GeneratedOp]]:
    """A generated module's ops, which from now on accept the arrays of older versions too."""
    ops = [op for name in module.__all__ if issubclass(op := getattr(module, name), kit.OpDef)]
    for field in (field for op in ops for field in op.ir_schema.properties):
        field.kind = _ARRAYS.get(field.kind, field.kind)
    return ops


class HloOp(kit.GeneratedOp, directives=DIRECTIVES):
    """Any op of stablehlo or chlo."""

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        """Dynamic sizes may disagree, and indices may not be as sorted or unique as promised."""
        types = *(value.type for value in op.operands), *op.head.types
        return (
            op.name in _NEVER_SPECULATED
            or cls.traits.effects != frozenset()
            or any(isinstance(each, attributes.ShapedType) and each.size is None for each in types)
            or any(getattr(op, key, False) for key in ("indices_are_sorted", "unique_indices"))
        )

    @classmethod
    def can_poison(cls, op: Op) -> bool:
        return False

    @classmethod
    def printable(cls, op: Op) -> bool:
        arrays = (f.stored(op.head) for f in cls.ir_schema.properties if isinstance(f.kind, _Array))
        is_old = any(isinstance(each, attributes.DenseElementsAttr) for each in arrays)
        return not is_old and super().printable(op)


class Unary(HloOp):
    """An elementwise op of one operand."""


class Binary(HloOp, directives=same_types(2)):
    """An elementwise op of two operands, whose result has their type."""


_others = dict.fromkeys(ops_of(generated))
for _family, _names in (Unary, _UNARY), (Binary, _BINARY):
    kit.attach(*(_others.pop(op) or op for op in map(vars(generated).get, _names.split())))(_family)  # type: ignore[arg-type]
kit.attach(*_others)(HloOp)
