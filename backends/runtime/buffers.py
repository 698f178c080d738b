"""Buffers: the cells that hold elements, and their lifetimes."""

from __future__ import annotations

from typing import Any, Literal, Self, TypeAlias

from attrs import define

from .floats import Float
from .integers import Int
from .poison import Poison

Element: TypeAlias = Int | Float


class Lifetime:
    """Whether memory is live. Shared by all views of a buffer, and by all allocas of a scope."""

    def __init__(self, kind: Literal["heap", "stack", "global", "argument"] = "stack") -> None:
        self.kind = kind
        self.ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.ended = True


class Cells(dict[int, Any]):
    """The elements that have been written, by position. Any other element is poison."""

    def __missing__(self, position: int) -> Poison:
        return Poison("reads memory that was never written")


@define(eq=False)
class Buffer:
    cells: Any
    extent: range
    life: Lifetime
    constant: bool = False


def size_in_bytes(element: Element) -> int:
    return 1 << max((element.width - 1).bit_length() - 3, 0)


class Reinterpreted:
    """A buffer of bytes viewed as wider, little-endian elements."""

    def __init__(self, cells: Any, start: int, element: Element) -> None:
        self.cells, self.start, self.element = cells, start, element
        self.size = size_in_bytes(element)

    def _bytes(self, position: int) -> range:
        first = self.start + position * self.size
        return range(first, first + self.size)

    def __getitem__(self, position: int) -> Any:
        bits = 0
        for at in reversed(self._bytes(position)):
            bits = bits * 256 + (self.cells[at] & 255)
        return self.element.from_bits(bits)

    def __setitem__(self, position: int, value: Any) -> None:
        bits = self.element.bits(value)
        for at in self._bytes(position):
            self.cells[at] = (bits + 128 & 255) - 128
            bits >>= 8


def is_written(cells: Any, position: int) -> bool:
    if isinstance(cells, Reinterpreted):
        return all(is_written(cells.cells, at) for at in cells._bytes(position))
    return not isinstance(cells, Cells) or position in cells
