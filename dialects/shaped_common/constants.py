"""Reading and building dense constants, preserving every bit."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...ir import Draft
from ...ir.mlir.attributes import (
    Attribute,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    TensorType,
)
from ...ir.mlir.attributes.dense import has_numpy
from ...ir.mlir.kit.constraints import INTEGER_OR_INDEX
from .. import arith
from .mixed import Index, constant_int


def attribute_of(value: Any) -> Attribute | None:
    return value.value if isinstance(value, arith.constant) else None


def position_in(shape: Sequence[int | None], indices: Iterable[Index]) -> int | None:
    """The row-major position of an element, if its indices are constant and in bounds."""
    position = 0
    for size, at in zip(shape, map(constant_int, indices)):
        if size is None or at is None or not 0 <= at < size:
            return None
        position = position * size + at
    return position


def element_at(elements: Attribute | None, indices: Iterable[Index] | None = None) -> Draft | None:
    """The element at these indices as a scalar constant. A splat needs no indices."""
    if not isinstance(elements, DenseElementsAttr):
        return None
    number, type_ = elements.splat, elements.type.element
    if number is None and indices is not None:
        position = position_in(elements.type.shape or (), indices)
        number = None if position is None else elements.value_at(position)
    # A Python float would not keep a NaN's payload, or more than 64 bits.
    exact = isinstance(type_, FloatType) and type_.width <= 64 and number == number
    if number is None or not (exact or INTEGER_OR_INDEX.accepts(type_)):
        return None
    return arith.constant(number, type_)


def dense(type_: Any, scalars: Iterable[Any]) -> Draft | None:
    """A dense constant of these values (one for a splat), if all of them are constants."""
    literals = []
    for scalar in scalars:
        attribute = attribute_of(scalar)
        if not isinstance(attribute, IntegerAttr | FloatAttr):
            return None
        literals.append(attribute.literal)
    if not literals or not is_plain(type_):
        return None
    return arith.constant(DenseElementsAttr.from_literals(type_, literals))


def is_plain(type_: Any) -> bool:
    """Whether a dense constant with at least one element can have this type."""
    return isinstance(type_, TensorType) and bool(type_.size) and type_.encoding is None


def sliced_elements(
    elements: DenseElementsAttr, ranges: Sequence[range], type_: TensorType
) -> DenseElementsAttr | None:
    """The elements at these indices of each dimension. It needs NumPy, and data stored as bytes."""
    shape, element = elements.type.shape or (), type_.element
    bounded = (0 <= end < (size or 0) for at, size in zip(ranges, shape) for end in (at[0], at[-1]))
    if not elements.data or not all(bounded) or not has_numpy():
        return None
    import numpy as np

    # Bytes are copied as they are, so that any element type keeps its bits.
    raw: Any = np.frombuffer(elements.data, np.uint8)
    if is_packed := isinstance(element, IntegerType) and element.width == 1:
        raw = np.unpackbits(raw, count=elements.type.size, bitorder="little")
    slices = (slice(at.start, at.stop if at.stop >= 0 else None, at.step) for at in ranges)
    part = raw.reshape(*shape, -1)[*slices]
    data = np.packbits(part, bitorder="little") if is_packed else part
    return DenseElementsAttr.from_bytes(type_, data.tobytes())


def reshaped_elements(elements: DenseElementsAttr, type_: TensorType) -> DenseElementsAttr | None:
    """The same elements with another type of the same total size."""
    if not isinstance(type_.element, FloatType | IntegerType | IndexType):
        return None
    if elements.data:
        return DenseElementsAttr.from_bytes(type_, elements.data)
    literals = elements.body.replace("[", "").replace("]", "").split(", ")
    return DenseElementsAttr.from_literals(type_, literals)
