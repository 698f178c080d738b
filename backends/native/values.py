"""Scalars and NumPy arrays, as native code holds them."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...ir import Type
from ...ir.mlir.attributes import (
    ComplexType,
    IntegerType,
    MemRefType,
    StridedLayoutAttr,
    TensorType,
)
from ...ir.mlir.attributes.arrays import dtype_of
from ..boundary import convert_scalar, element_of
from ..python.plan import is_scalar
from ..runtime.memory import row_major, span_of

Shaped = TensorType | MemRefType


def can_pass(type_: Type) -> bool:
    if isinstance(type_, MemRefType) and not isinstance(type_.layout, StridedLayoutAttr | None):
        return False
    element: Any = type_.element if isinstance(type_, Shaped) else type_
    if isinstance(element, ComplexType):
        return str(element.element) in ("f32", "f64")
    if isinstance(type_, IntegerType):
        return 0 < type_.width <= 64
    return is_scalar(element) and element.width in (1, 8, 16, 32, 64)


def struct_of(type_: Type) -> Any:
    """The dtype of a value: for an array, that of its descriptor."""
    if isinstance(type_, Shaped):
        return np.dtype((np.int64, 2 if type_.shape is None else 3 + 2 * len(type_.shape)))
    return dtype_of(type_) if isinstance(type_, ComplexType) else np.dtype(_unsigned(type_))


def _unsigned(type_: Any) -> str:
    return f"u{next(size for size in (1, 2, 4, 8) if type_.width <= 8 * size)}"


def to_scalar(value: Any, type_: Any) -> Any:
    """A number in memory. Raises `ValueError` if it does not fit."""
    if isinstance(type_, ComplexType):
        if not isinstance(value, numbers.Complex):
            raise ValueError(f"{reprlib.repr(value)} is not a number")
        return np.array(value, struct_of(type_))
    element = element_of(type_)
    return np.array(element.bits(convert_scalar(value, element)), struct_of(type_))


def from_scalar(stored: Any, type_: Any) -> Any:
    if isinstance(type_, ComplexType):
        return complex(stored)
    return element_of(type_).from_bits(int(stored) % (1 << type_.width))


def to_array(value: Any, type_: Any) -> Any:
    """`value`, or a copy if native code cannot use it. Raises `ValueError` if it does not fit."""
    if not (isinstance(value, np.ndarray) or isinstance(type_, TensorType)):
        raise ValueError(f"the {type(value).__name__} given is not a NumPy array")
    array, dtype = np.asarray(value), dtype_of(type_.element)
    is_signless = dtype.kind == "i" and type_.element.signedness == "signless"
    if array.dtype != dtype and not (is_signless and array.dtype == f"u{dtype.itemsize}"):
        raise ValueError(f"the array's dtype is {array.dtype}, not {dtype}")
    if not _fits(array.shape, type_.shape):
        raise ValueError(f"the array has the shape {list(array.shape)}")
    if isinstance(type_, TensorType):
        return np.require(array, requirements=["C", "A"])
    if any(stride % array.itemsize for stride in array.strides):
        raise ValueError("the array's strides are not whole elements")
    strides = [stride // array.itemsize for stride in array.strides]
    # NumPy's stride is arbitrary in a dimension with fewer than two elements.
    pairs = zip(array.shape, strides, _strides(array, type_))
    if array.size and any(size > 1 and mine != stated for size, mine, stated in pairs):
        hint = "" if type_.layout else ": see numpy.ascontiguousarray"
        raise ValueError(f"the array has the strides {strides}{hint}")
    if not array.size or (array.flags.aligned and array.flags.writeable):
        return array
    span = span_of(0, array.shape, strides)
    memory, start = np.zeros(len(span), array.dtype), -span.start * array.itemsize
    copy: Any = np.ndarray(array.shape, array.dtype, memory, start, array.strides)
    copy[...] = array
    return copy


def _fits(shape: Sequence[int], stated: Sequence[int | None] | None) -> bool:
    return stated is None or (
        len(shape) == len(stated) and all(b in (a, None) for a, b in zip(shape, stated))
    )


def _strides(array: Any, type_: Any) -> Sequence[int]:
    """The strides that the type states, and the array's where it has `?`."""
    mine = [stride // array.itemsize for stride in array.strides]
    if layout := getattr(type_, "layout", None):
        return [old if new is None else new for old, new in zip(mine, layout.strides)]
    is_free = isinstance(type_, MemRefType) and type_.shape is None
    return mine if is_free else row_major(array.shape)


def descriptor(array: Any, type_: Any, tag: int) -> Any:
    """The words of a ranked memref. `tag` is in place of the pointer that `dealloc` would free."""
    offset = getattr(getattr(type_, "layout", None), "offset", None) or 0
    aligned = array.ctypes.data - offset * array.itemsize
    return np.array([tag, aligned, offset, *array.shape, *_strides(array, type_)], np.int64)


class Memory:
    """Native memory for NumPy to view. The view keeps `owner` alive."""

    def __init__(self, words: Sequence[int], size: int, owner: Any) -> None:
        _, aligned, offset, *rest = words
        shape, strides = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "typestr": f"|V{size}",
            "data": (aligned + offset * size, False),
            "shape": tuple(shape),
            "strides": tuple(stride * size for stride in strides),
        }
