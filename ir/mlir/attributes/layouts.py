"""Strided layouts of memrefs."""

from collections.abc import Iterable
from typing import Self

from ...core.scalars import from_numpy
from .base import Attribute


def extent(size: int | None) -> str:
    return "?" if size is None else str(size)


class StridedLayoutAttr(Attribute):
    """A memref's layout, `strided<[?, 1], offset: 4>`. None stands for `?`."""

    __match_args__ = ("strides", "offset")
    strides: tuple[int | None, ...]
    offset: int | None

    def __new__(cls, strides: Iterable[int | None], offset: int | None = 0) -> Self:
        strides, offset = tuple(map(from_numpy, strides)), from_numpy(offset)
        suffix = "" if offset == 0 else f", offset: {extent(offset)}"
        text = f"strided<[{', '.join(map(extent, strides))}]{suffix}>"
        return cls._intern(text, strides=strides, offset=offset)

    @property
    def rank(self) -> int:
        """The number of strides."""
        return len(self.strides)
