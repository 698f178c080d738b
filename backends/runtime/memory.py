"""Memrefs: strided views of buffers. Every access is checked."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from operator import mul
from typing import Any, TypeAlias

from attrs import frozen

from .buffers import Buffer, Cells, Element, Lifetime, Reinterpreted, is_written, size_in_bytes
from .control import grid
from .locations import undefined
from .poison import Poison, observed

Numbers: TypeAlias = Sequence[int]
Pattern: TypeAlias = Sequence[int | None]
"""Sizes or strides from a type, with None for `?`."""


def row_major(sizes: Numbers) -> tuple[int, ...]:
    return tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def span_of(offset: int, sizes: Numbers, strides: Numbers) -> range:
    """Return the range from the lowest to the highest position in a view."""
    spans = [(size - 1) * stride for size, stride in zip(sizes, strides)]
    low, high = sum(min(span, 0) for span in spans), sum(max(span, 0) for span in spans)
    return range(offset + low, offset + high + 1) if all(sizes) else range(0)


class _BadView(Exception):
    """A view is invalid. The message is printed after the op's name."""


def _view(method: Callable[..., Memref]) -> Callable[..., Any]:
    """View ops may be speculated, so an invalid view is poison, which raises only when used."""

    @wraps(method)
    def checked(*arguments: Any) -> Any:
        for argument in arguments:
            for each in argument if isinstance(argument, list) else [argument]:
                if type(each) is Poison:
                    return each
        try:
            return method(*arguments)
        except _BadView as invalid:
            return Poison(str(invalid))

    return checked


def _sizes(sizes: Iterable[int], error: Callable[[str], Exception] = _BadView) -> tuple[int, ...]:
    sizes = tuple(sizes)
    if any(size < 0 for size in sizes):
        raise error(f"has a negative size: {list(sizes)}")
    return sizes


def _check_count(new: Numbers, old: Numbers) -> None:
    if math.prod(new) != math.prod(old):
        raise _BadView(f"reshapes {list(old)} to {list(new)}")


@frozen(eq=False)
class Memref:
    """A memref at run time. A method named after an op implements that op."""

    buffer: Buffer
    element: Element
    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    # Access

    def _position(self, indices: Numbers, writing: bool = False) -> int:
        buffer, position = self.buffer, self.offset
        if buffer.life.ended:
            raise self._use_after_free()
        for index, size, stride in zip(indices, self.sizes, self.strides):
            if not 0 <= index < size:
                shown = list(map(observed, indices))
                raise undefined(f"is out of bounds: {shown} in the shape {list(self.sizes)}")
            position += index * stride
        if position not in buffer.extent:
            raise undefined("is out of bounds: the view reaches outside its buffer")
        if writing and buffer.constant:
            raise undefined("writes to memory that is read-only")
        return position

    def _use_after_free(self) -> Exception:
        how = "was freed" if self.buffer.life.kind == "heap" else "went out of scope"
        return undefined(f"uses memory after it {how}")

    def points(self) -> Iterator[tuple[int, ...]]:
        return grid(*map(range, self.sizes))

    def is_written(self, *indices: int) -> bool:
        return is_written(self.buffer.cells, self._position(indices))

    def load(self, *indices: int) -> Any:
        return self.buffer.cells[self._position(indices)]

    def store(self, value: Any, *indices: int) -> None:
        self.buffer.cells[self._position(indices, writing=True)] = value

    def copy(self, target: Memref) -> None:
        if self.sizes != observed(target).sizes:
            raise undefined(f"copies the shape {list(self.sizes)} to {list(target.sizes)}")
        self._copy(target, self.points())

    def _copy(self, target: Memref, points: Iterable[Numbers]) -> None:
        # Read everything first, since the two may overlap. Unwritten elements are undefined, so
        # they need not be copied.
        for point, value in [(at, self.load(*at)) for at in points if self.is_written(*at)]:
            target.store(value, *point)

    def dealloc(self) -> None:
        life = self.buffer.life
        if life.ended:
            raise self._use_after_free()
        if life.kind in ("stack", "global"):
            raise undefined(f"frees {life.kind} memory")
        life.ended = True

    def realloc(self, size: int) -> Memref:
        new = allocate(self.element, [size])
        self._copy(new, grid(range(min(size, self.sizes[0]))))
        self.dealloc()
        return new

    def dim(self, axis: int) -> int:
        if not 0 <= axis < len(self.sizes):
            raise undefined(f"asks for dimension {axis} of a memref of rank {len(self.sizes)}")
        return self.sizes[axis]

    def rank(self) -> int:
        return len(self.sizes)

    def start(self) -> int:
        return self.offset

    def stride(self, axis: int) -> int:
        return self.strides[axis]

    # Views

    def mismatch(self, sizes: Pattern, strides: Pattern | None, offset: int | None) -> str | None:
        """Describe how this differs from a type, or return None. No `strides` means row-major."""
        if len(sizes) != len(self.sizes) or any(
            wanted not in (None, size) for wanted, size in zip(sizes, self.sizes)
        ):
            return f"the shape {list(self.sizes)}"
        strides = row_major(self.sizes) if strides is None else strides
        if all(self.sizes) and any(
            size > 1 and wanted not in (None, stride)
            for wanted, stride, size in zip(strides, self.strides, self.sizes)
        ):
            return f"the strides {list(self.strides)}"
        return None if offset in (None, self.offset) else f"the offset {self.offset}"

    @_view
    def cast(
        self, sizes: Pattern, strides: Pattern | None = None, offset: int | None = 0
    ) -> Memref:
        if found := self.mismatch(sizes, strides, offset):
            raise _BadView(f"casts a memref with {found} to a type that does not match")
        return self

    @_view
    def reinterpret_cast(self, offset: int, sizes: Numbers, strides: Numbers) -> Memref:
        return self._with(offset, sizes, strides)

    def _with(self, offset: int, sizes: Numbers, strides: Numbers) -> Memref:
        return Memref(self.buffer, self.element, offset, _sizes(sizes), tuple(strides))

    @_view
    def subview(self, offsets: Numbers, sizes: Numbers, steps: Numbers, kept: Numbers) -> Memref:
        for first, size, step, whole in zip(offsets, _sizes(sizes), steps, self.sizes):
            last = first + (size - 1) * step
            if size and not (0 <= first < whole and 0 <= last < whole):
                raise _BadView(f"is out of bounds: {first} to {last} in a dimension of {whole}")
        return self._with(
            self.offset + sum(map(mul, offsets, self.strides)),
            [sizes[axis] for axis in kept],
            [steps[axis] * self.strides[axis] for axis in kept],
        )

    @_view
    def transpose(self, order: Numbers) -> Memref:
        sizes, strides = ([each[axis] for axis in order] for each in (self.sizes, self.strides))
        return self._with(self.offset, sizes, strides)

    @_view
    def reshape(self, shape: Memref) -> Memref:
        sizes = _sizes(shape.load(*at) for at in shape.points())
        _check_count(sizes, self.sizes)
        return self._with(self.offset, sizes, row_major(sizes))

    @_view
    def expand_shape(self, groups: Sequence[Numbers], sizes: Numbers) -> Memref:
        strides: list[int] = []
        for group, whole, stride in zip(groups, self.sizes, self.strides):
            parts = _sizes(sizes[axis] for axis in group)
            _check_count(parts, [whole])
            strides += [stride * inner for inner in row_major(parts)]
        return self._with(self.offset, sizes, strides or row_major(sizes))

    @_view
    def collapse_shape(self, groups: Sequence[Numbers]) -> Memref:
        sizes, strides = [], []
        for group in groups:
            part = self.transpose([axis for axis in group if self.sizes[axis] != 1] or group[-1:])
            packed = [part.strides[-1] * inner for inner in row_major(part.sizes)]
            if all(self.sizes) and part.mismatch(part.sizes, packed, None):
                raise _BadView("collapses dimensions that are not contiguous")
            sizes.append(math.prod(part.sizes))
            strides.append(part.strides[-1])
        return self._with(self.offset, sizes, strides)

    @_view
    def view(self, element: Element, shift: int, sizes: Numbers) -> Memref:
        count, start, old = math.prod(_sizes(sizes)), self.offset + shift, self.buffer
        needed = count * size_in_bytes(element)
        if shift < 0 or shift + needed > self.sizes[0] or start + needed > old.extent.stop:
            raise _BadView(f"is out of bounds: {needed} bytes at {shift} of {self.sizes[0]}")
        cells = Reinterpreted(old.cells, start, element)
        buffer = Buffer(cells, range(count), old.life, old.constant)
        return Memref(buffer, element, 0, tuple(sizes), row_major(sizes))


def allocate(
    element: Element,
    sizes: Numbers,
    strides: Numbers | None = None,
    offset: int = 0,
    *,
    life: Lifetime | None = None,
) -> Memref:
    sizes = _sizes(sizes, undefined)
    strides = row_major(sizes) if strides is None else tuple(strides)
    buffer = Buffer(Cells(), span_of(offset, sizes, strides), life or Lifetime("heap"))
    return Memref(buffer, element, offset, sizes, strides)


def global_(element: Element, sizes: Numbers, patterns: Numbers, constant: bool) -> Memref:
    """Create a global. `patterns` has the bits of each element, of a splat, or is empty."""
    memref = allocate(element, sizes, life=Lifetime("global"))
    values = list(map(element.from_bits, patterns))
    memref.buffer.cells.update(enumerate(values * math.prod(sizes) if len(values) == 1 else values))
    memref.buffer.constant = constant
    return memref
