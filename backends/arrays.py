"""NumPy arrays as memrefs. Arguments are not copied, so arrays that alias still do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve
from numpy.lib.stride_tricks import as_strided

from ..ir import Op, Type
from ..ir.mlir.attributes.arrays import dtype_of
from .errors import UndefinedBehaviour, Unsupported
from .runtime.buffers import Buffer, Element, Lifetime, size_in_bytes
from .runtime.floats import Float
from .runtime.integers import Int
from .runtime.memory import Memref, row_major, span_of
from .runtime.poison import Poison

_FLOATS = {2: Float("f16"), 4: Float("f32"), 8: Float("f64")}


def scalar(value: Any) -> Any:
    """Convert a NumPy scalar to a Python number. `item` alone would quiet a signalling NaN."""
    if value.dtype.kind == "f" and value.itemsize in _FLOATS and value.dtype.isnative:
        return _FLOATS[value.itemsize].from_bits(value.view(f"u{value.itemsize}").item())
    return value.item()


def _dtype(element: Element) -> Any:
    """Return the narrowest dtype for `element`. Float types that NumPy lacks use float32."""
    if isinstance(element, Float):
        return np.dtype({"f16": "f2", "f64": "f8"}.get(element.name, "f4"))
    if element.width > 64:
        raise ValueError("NumPy has no integer type that wide")
    return np.dtype("?" if element.width == 1 else f"i{size_in_bytes(element)}")


def from_values(nested: Any, values: Sequence[Any], element: Element) -> Any:
    """Return an array shaped like the nested lists `nested`, with `values` in row-major order."""
    array = np.zeros(_shape(nested), _dtype(element))
    cells = _ArrayCells(array, range(array.size), element, {})
    for position, value in enumerate(values):
        cells[position] = value
    return array


def tensor_of(nested: Any, values: Sequence[Any], element: Type) -> Any:
    """The same for a tensor, whose dtype is exactly its element type."""
    try:
        return np.array(values, dtype_of(element)).reshape(_shape(nested))
    except OverflowError:
        raise ValueError(f"a value given does not fit in '{element}'") from None


def _shape(nested: Any) -> Any:
    try:
        return np.shape(nested)
    except ValueError:
        raise ValueError("the rows given differ in length") from None


class _ArrayCells:
    """An array's memory, indexed by position. Poison is recorded separately, by address."""

    def __init__(
        self, array: Any, extent: range, element: Element, poisoned: dict[int, Poison]
    ) -> None:
        lowest = array[(*(slice(None, None, -1 if each < 0 else 1) for each in array.strides), ...)]
        self.size = array.itemsize
        self.flat = as_strided(lowest, (len(extent),), (self.size,))
        self.words = self.flat.view(f"u{self.size}")
        self.start, self.address = extent.start, self.flat.ctypes.data
        self.element, self.poisoned = element, poisoned
        self.stored = _FLOATS[self.size] if isinstance(element, Float) else element

    def __getitem__(self, position: int) -> Any:
        at = position - self.start
        if self.poisoned and self.address + at * self.size in self.poisoned:
            return self.poisoned[self.address + at * self.size]
        value = self.stored.from_bits(self.words.item(at))
        if isinstance(self.element, Float) and self.element.name != self.stored.name:  # type: ignore[union-attr]
            return self.element.from_bits(self.element.bits(value))
        return value

    def __setitem__(self, position: int, value: Any) -> None:
        at = position - self.start
        if type(value) is Poison:
            self.poisoned[self.address + at * self.size] = value
            return
        self.poisoned.pop(self.address + at * self.size, None)
        if isinstance(self.element, Int) and self.element.width > 1:
            self.words[at] = value & (1 << 8 * self.size) - 1  # sign-extended
        else:
            self.words[at] = self.stored.bits(value)


class ArrayConverter:
    """Converts between the NumPy arrays and the memrefs of one call."""

    def __init__(self) -> None:
        self._poisoned: dict[int, Poison] = {}

    def to_memref(self, array: Any, type_: Any, element: Element) -> Memref:
        """Return a memref of `array`'s memory. Raises `ValueError` if it does not fit `type_`."""
        if not isinstance(array, np.ndarray):
            raise ValueError(f"the {type(array).__name__} given is not a NumPy array")
        wanted = _dtype(element)
        if array.dtype not in (wanted, wanted.str.replace("i", "u")):
            raise ValueError(f"the array's dtype is {array.dtype}, not {wanted}")
        if any(stride % array.itemsize for stride in array.strides):
            raise ValueError("the array's strides are not whole elements")
        layout = type_.layout
        offset = (layout and layout.offset) or 0
        memref = self._wrap(np.asarray(array), element, offset)
        if type_.shape is None:
            return memref
        if found := memref.mismatch(type_.shape, layout and layout.strides, None):
            hint = ": see numpy.ascontiguousarray" if "strides" in found and not layout else ""
            raise ValueError(f"the array has {found}{hint}")
        # NumPy's stride is arbitrary in a dimension with fewer than two elements.
        stated = layout.strides if layout else row_major(memref.sizes)
        strides = tuple(old if new is None else new for old, new in zip(memref.strides, stated))
        return evolve(memref, strides=strides)

    def _wrap(self, array: Any, element: Element, offset: int = 0) -> Memref:
        strides = tuple(stride // array.itemsize for stride in array.strides)
        extent = span_of(offset, array.shape, strides)
        cells = _ArrayCells(array, extent, element, self._poisoned)
        buffer = Buffer(cells, extent, Lifetime("argument"), not array.flags.writeable)
        return Memref(buffer, element, offset, array.shape, strides)

    def check_no_poison(self, name: str) -> None:
        for poison in self._poisoned.values():
            raise poison.escaped(f"is left in an array by {name}")

    def to_array(self, memref: Memref, type_: Any, name: str, function: Op) -> Any:
        """Return a view of an argument, or else a new array with unwritten elements set to zero."""
        buffer, cells = memref.buffer, memref.buffer.cells
        span = span_of(memref.offset, memref.sizes, memref.strides)
        if buffer.life.ended:
            raise UndefinedBehaviour(
                f"{name} returns freed or out-of-scope memory", function.location
            )
        if span and not (span[0] in buffer.extent and span[-1] in buffer.extent):
            message = f"{name} returns a view that reaches outside its buffer"
            raise UndefinedBehaviour(message, function.location)
        if span and isinstance(cells, _ArrayCells):
            strides = [stride * cells.size for stride in memref.strides]
            return as_strided(cells.flat[memref.offset - cells.start :], memref.sizes, strides)
        try:
            array = np.zeros(memref.sizes, _dtype(memref.element))
        except (ValueError, MemoryError) as problem:
            message = f"{name} cannot return its '{type_}': {problem}"
            raise Unsupported(message, function.location) from None
        memref.copy(self._wrap(array, memref.element))
        self.check_no_poison(name)
        return array
