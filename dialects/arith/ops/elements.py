"""Constants as bit patterns, which lose nothing of any width, zero or NaN."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ....ir import Value
from ....ir.mlir.attributes import (
    Attribute,
    DenseElementsAttr,
    DictionaryAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    ShapedType,
    Type,
)
from ....ir.mlir.kit.constraints import element_of
from ....ir.mlir.store.nodes import OpNode
from .constants import constant

MAX_ELEMENTS = 1024
"""A larger constant is read only if it is a splat: folding it would be slow, and copy its data."""


class Elements(NamedTuple):
    type: Any
    """The type of one element."""
    bits: tuple[int, ...]
    """Just one for a scalar or a splat."""


def elements(value: Value) -> Elements | None:
    """What a value holds, if it is a constant of integers or floats."""
    node = value.ir_version.content(value.ir_slot)
    if type(node) is not OpNode or node.head.name != "arith.constant":
        return None
    return _elements(node.head.properties)


def splat(value: Value) -> int | None:
    """The bits that every element of a value is known to have."""
    known = elements(value)
    return known.bits[0] if known and len(known.bits) == 1 else None


def from_bits(bits: Sequence[int], type_: Type) -> constant:
    """The constant with these elements, or with this one throughout. Integers wrap."""
    element = element_of(type_)
    if not isinstance(element, FloatType):
        return constant(bits[0] if element is type_ else bits, type_)
    if isinstance(type_, ShapedType):
        literals = [element.format.literal(each) for each in bits]
        return constant(DenseElementsAttr.from_literals(type_, literals))
    return constant(FloatAttr.from_bits(bits[0], element))


def is_static(type_: Type) -> bool:
    """Whether its shape, if it has one, is known, as that of a constant must be."""
    return not isinstance(type_, ShapedType) or not (type_.shape is None or None in type_.shape)


def width_of(type_: Type) -> int:
    """How many bits each element has."""
    element: Any = element_of(type_)
    return int(element.width)


def signed(bits: int, width: int) -> int:
    return bits - ((bits & (1 << width >> 1)) << 1)


def limits(width: int, is_signed: bool) -> tuple[int, int]:
    """The least and the greatest integer."""
    least = -(1 << width >> 1) if is_signed else 0
    return least, least + (1 << width) - 1


@lru_cache(4096)
def _elements(properties: Attribute | None) -> Elements | None:
    value = properties.get("value") if isinstance(properties, DictionaryAttr) else None
    if isinstance(value, IntegerAttr):
        return Elements(value.type, (value.unsigned,))
    if isinstance(value, FloatAttr):
        found = Elements(value.type, (value.bits,))
    elif isinstance(value, DenseElementsAttr) and _is_readable(value):
        found = Elements(value.type.element, value.bits)
    else:
        return None
    return found if found.bits and all(_is_regular(b, found.type) for b in found.bits) else None


def _is_readable(dense: DenseElementsAttr) -> bool:
    numbers = isinstance(dense.type.element, IntegerType | IndexType | FloatType)
    return numbers and ((dense.type.size or 0) <= MAX_ELEMENTS or len(dense.body) <= MAX_ELEMENTS)


def _is_regular(bits: int, type_: Type) -> bool:
    """An f80 stores its leading bit, and means nothing certain if the exponent contradicts it."""
    if not isinstance(type_, FloatType) or not type_.format.stores_leading_bit:
        return True
    exponent, leading = divmod(bits >> type_.format.fraction_bits, 2)
    return bool(exponent % (1 << type_.format.exponent_bits)) == leading
