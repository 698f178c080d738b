"""Strided layouts, and affine maps and sets. Maps and sets are stored as text."""

from collections.abc import Iterable
from typing import Self

from ...core.scalars import from_numpy
from .base import Attribute


def extent(size: int | None) -> str:
    return "?" if size is None else str(size)


class AffineMapAttr(Attribute):
    """`affine_map<(d0)[s0] -> (d0 + s0)>`. The parser normalises only names and spacing."""

    __match_args__ = ("body",)
    body: str

    def __new__(cls, body: str) -> Self:
        return cls._intern(f"affine_map<{body}>", body=body)

    @property
    def rank(self) -> int:
        """The number of dimensions."""
        dimensions = self.body[1 : self.body.index(")")]
        return dimensions.count(",") + 1 if dimensions else 0

    @property
    def is_identity(self) -> bool:
        dimensions = ", ".join(f"d{position}" for position in range(self.rank))
        return self.body.endswith(f"-> ({dimensions})")


class IntegerSetAttr(Attribute):
    """`affine_set<(d0) : (d0 - 1 >= 0)>`."""

    __match_args__ = ("body",)
    body: str

    def __new__(cls, body: str) -> Self:
        return cls._intern(f"affine_set<{body}>", body=body)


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
        return len(self.strides)
