"""Constants as bit patterns, which are exact for any width, signed zero and NaN payload."""

from __future__ import annotations

from collections.abc import Sequence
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
from ....ir.mlir.attributes.base import attribute_cache
from ....ir.mlir.kit.constraints import element_of
from ....ir.mlir.store.nodes import OpNode
from .constants import constant

MAX_ELEMENTS = 1024
"""A larger constant is not read element by element, unless it is a splat: see `large_folds`."""


MAX_FOLDED_WIDTH = 4096
"""Wider integers are not read, as one multiplication or division of them can take minutes."""


class Elements(NamedTuple):
    type: Any
    """The type of one element."""
    bits: tuple[int, ...]
    """The bits of each element. A scalar or a splat has just one entry."""


def elements(value: Value) -> Elements | None:
    """The elements of a value, if it is an integer or float constant."""
    node = value.ir_version.content(value.ir_slot)
    if type(node) is not OpNode or node.head.name != "arith.constant":
        return None
    return _elements(node.head.properties)


def splat(value: Value) -> int | None:
    """The bits of a scalar or splat constant, or None for any other value."""
    known = elements(value)
    return known.bits[0] if known and len(known.bits) == 1 else None


def from_bits(bits: Sequence[int], type_: Type) -> constant:
    """Build a constant from the bits of its elements, or of one for a splat. Integers wrap."""
    element = element_of(type_)
    if not isinstance(element, FloatType):
        return constant(bits[0] if element is type_ else bits, type_)
    if isinstance(type_, ShapedType):
        literals = [element.format.literal(each) for each in bits]
        return constant(DenseElementsAttr.from_literals(type_, literals))
    return constant(FloatAttr.from_bits(bits[0], element))


def is_static(type_: Type) -> bool:
    """Whether a type is a scalar or has a static shape, as the type of a constant must."""
    return not isinstance(type_, ShapedType) or not (type_.shape is None or None in type_.shape)


def width_of(type_: Type) -> int:
    """The bit width of a scalar type, or of a shaped type's elements."""
    element: Any = element_of(type_)
    return int(element.width)


def signed(bits: int, width: int) -> int:
    return bits - ((bits & (1 << width >> 1)) << 1)


def limits(width: int, is_signed: bool) -> tuple[int, int]:
    """The minimum and maximum integers of this width."""
    least = -(1 << width >> 1) if is_signed else 0
    return least, least + (1 << width) - 1


@attribute_cache
def _elements(properties: Attribute | None) -> Elements | None:
    value = properties.get("value") if isinstance(properties, DictionaryAttr) else None
    if isinstance(value, IntegerAttr):
        is_narrow = width_of(value.type) <= MAX_FOLDED_WIDTH
        return Elements(value.type, (value.unsigned,)) if is_narrow else None
    if isinstance(value, FloatAttr):
        found = Elements(value.type, (value.bits,))
    elif isinstance(value, DenseElementsAttr) and _is_readable(value):
        found = Elements(value.type.element, value.bits)
    else:
        return None
    return found if found.bits and all(_is_regular(b, found.type) for b in found.bits) else None


def _is_readable(dense: DenseElementsAttr) -> bool:
    if not isinstance(dense.type.element, IntegerType | IndexType | FloatType):
        return False
    length = 2 * len(dense.data) if dense.data else len(dense.body)
    is_small = min(dense.type.size or 0, length) <= MAX_ELEMENTS
    return is_small and width_of(dense.type) <= MAX_FOLDED_WIDTH


def _is_regular(bits: int, type_: Type) -> bool:
    """False for an f80 whose explicit leading bit contradicts its exponent: that is undefined."""
    if not isinstance(type_, FloatType) or not type_.format.stores_leading_bit:
        return True
    exponent, leading = divmod(bits >> type_.format.fraction_bits, 2)
    return bool(exponent % (1 << type_.format.exponent_bits)) == leading
