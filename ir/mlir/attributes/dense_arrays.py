"""The methods of the attributes in `dense` that need NumPy."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from . import arrays
from .base import Type, as_type
from .dense import (
    _ELEMENT,
    NUMERIC,
    DenseElementsAttr,
    ElementsAttr,
    _byte_size,
    _encode,
    _is_packed,
    _scalar,
    static_type,
)
from .shaped import ShapedType, TensorType

Dense = TypeVar("Dense", bound=DenseElementsAttr)


def from_array(cls: type[Dense], array: Any, type: Type | str | None) -> Dense:
    array = np.asarray(array)
    shaped = arrays.element_for(array.dtype) if type is None else as_type(type)
    if not isinstance(shaped, ShapedType):
        shaped = TensorType(array.shape, shaped)
    if shaped.shape != array.shape:
        raise ValueError(f"an array of shape {array.shape} does not fit '{shaped}'")
    flat = array.ravel() if any(array.strides) else array.flat[:1]
    scalar = _scalar(shaped.element)
    if flat.dtype.hasobject or not isinstance(scalar, NUMERIC) or _byte_size(scalar) > 8:
        return cls(shaped, flat.tolist())
    data = arrays.to_bytes(flat, shaped.element)
    is_one_bit = _is_packed(shaped.element) and flat.size == 1
    return cls.from_bytes(shaped, b"\xff" if is_one_bit and data[0] else data)


def dense_to_array(dense: DenseElementsAttr, dtype: Any, copy: bool | None) -> Any:
    element = dense.type.element
    if not isinstance(element, NUMERIC):
        flat = np.array(dense._stored, object)
    elif dense.data is not None:
        flat = arrays.to_array(dense.data, element, dense.type.size or 0)
    else:
        literals = _ELEMENT.findall(dense.body)
        flat = arrays.to_array(_encode(literals, element), element, len(literals))
    return arrays.shaped(flat, dense.type.shape, dtype, copy)


def resource_to_array(resource: ElementsAttr, dtype: Any, copy: bool | None) -> Any:
    kind, name, type = resource.kind, resource.body, resource.type
    element, count = type.element, static_type(type).size or 0
    if kind != "dense_resource" or not isinstance(element, NUMERIC):
        raise TypeError(f"'{kind}' elements of '{element}' cannot be read as an array")
    if resource._blob is None:
        raise ValueError(f"the resource {name} has no hex blob in the attribute's file")
    data = memoryview(resource._blob)[4:]  # after the alignment
    if len(data) != count * _byte_size(element):
        raise ValueError(f"the {len(data)} bytes of {name} do not fit '{type}'")
    flat = arrays.to_array(data, element, count, packed=False)
    return arrays.shaped(flat, type.shape, dtype, copy)
