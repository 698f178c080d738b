"""Integer ranges of a fixed bit width, with both signed and unsigned bounds."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ...ir.mlir.attributes import IndexType, IntegerType, Type
from ..arith.ops.elements import MAX_FOLDED_WIDTH


class Range(NamedTuple):
    """The integers that are in `smin..smax` when read as signed, and `umin..umax` as unsigned."""

    width: int
    smin: int
    smax: int
    umin: int
    umax: int

    @property
    def constant(self) -> int | None:
        """The only member, as a signed integer, or None if there are several."""
        return self.smin if self.smin == self.smax else None

    def bounds(self, signed: bool) -> tuple[int, int]:
        """The minimum and maximum, signed or unsigned."""
        return (self.smin, self.smax) if signed else (self.umin, self.umax)


def width_of(type_: Type) -> int:
    """The width of a signless integer or an index. It is 0 for any other, or too wide, type."""
    if isinstance(type_, IntegerType):
        is_tracked = type_.signedness == "signless" and type_.width <= MAX_FOLDED_WIDTH
        return type_.width if is_tracked else 0
    return 64 if isinstance(type_, IndexType) else 0


@lru_cache(256)
def full(width: int) -> Range:
    half = 1 << width - 1
    return Range(width, -half, half - 1, 0, 2 * half - 1)


def wrapped(width: int, low: int, high: int) -> Range:
    """The range of the integers from `low` to `high` after truncation to `width` bits."""
    half, size, span = 1 << width - 1, 1 << width, high - low
    s, u = (low + half) % size - half, low % size
    smin, smax = (s, s + span) if s + span < half else (-half, half - 1)
    umin, umax = (u, u + span) if u + span < size else (0, size - 1)
    return Range(width, smin, smax, umin, umax)


def join(a: Range, b: Range) -> Range:
    """The smallest range that contains both."""
    signed = min(a.smin, b.smin), max(a.smax, b.smax)
    return Range(a.width, *signed, min(a.umin, b.umin), max(a.umax, b.umax))


def meet(a: Range, b: Range) -> Range | None:
    """The intersection, or None if it is empty. Signed and unsigned bounds tighten each other."""
    if a == b:
        return a
    width, size = a.width, 1 << a.width
    smin, smax = max(a.smin, b.smin), min(a.smax, b.smax)
    umin, umax = max(a.umin, b.umin), min(a.umax, b.umax)
    low, high = max(smin, umin), min(smax, umax)  # the members that are not negative
    least, most = max(smin, umin - size), min(smax, umax - size)  # and those that are
    if least > most:
        return Range(width, low, high, low, high) if low <= high else None
    if low > high:
        return Range(width, least, most, least + size, most + size)
    return Range(width, least, high, low, most + size)


def narrowed(a: Range, b: Range | None) -> Range:
    """The intersection, or `a` if that is empty, which happens only in unreachable code."""
    return (b and meet(a, b)) or a
