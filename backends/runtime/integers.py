"""Integers of any width. A value is a signed `int`, so an `i1` is 0 or -1."""

from __future__ import annotations

import math
from typing import Any

from .locations import undefined
from .poison import Poison, strict


def _truncated(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def positive(divisor: int) -> int:
    """Return the divisor of an affine op, which is undefined unless that is positive."""
    if divisor <= 0:
        raise undefined(f"divides by {divisor}, which is not positive")
    return divisor


least, greatest = strict(min), strict(max)


class Int:
    """The operations of one integer width. A method named after an op implements that op."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.mask = (1 << width) - 1
        self.half = 1 << width >> 1

    def wrap(self, number: int) -> int:
        return (number + self.half & self.mask) - self.half

    def unsigned(self, value: int) -> int:
        return value & self.mask

    from_bits = wrap
    bits = unsigned

    @strict
    def fitted(self, exact: int) -> Any:
        return exact if self.wrap(exact) == exact else Poison("overflows")

    # Flags. Each takes the op's result, and the exact result or the remainder.

    @strict
    def nsw(self, result: int, exact: int) -> Any:
        return result if result == exact else Poison("overflows as signed, despite nsw")

    @strict
    def nuw(self, result: int, exact: int) -> Any:
        fits = self.unsigned(result) == exact
        return result if fits else Poison("overflows as unsigned, despite nuw")

    @strict
    def exact(self, result: int, remainder: int) -> Any:
        return Poison("leaves a remainder, despite being exact") if remainder else result

    # Shifts

    def _shift_poison(self, amount: int) -> Poison | None:
        if self.unsigned(amount) < self.width:
            return None
        return Poison(f"shifts by the width, {self.width}, or more")

    @strict
    def shifted(self, a: int, amount: int) -> Any:
        """Shift `a` left without wrapping."""
        poison = self._shift_poison(amount)
        return a << self.unsigned(amount) if poison is None else poison

    @strict
    def shrsi(self, a: int, amount: int) -> Any:
        poison = self._shift_poison(amount)
        return a >> self.unsigned(amount) if poison is None else poison

    def shrui(self, a: int, amount: int) -> int:
        return self.wrap(self.shrsi(self.unsigned(a), amount))

    # Division

    def _divide(self, a: Any, b: int, signed: bool, divide: Any) -> Any:
        if not b:
            raise undefined("divides by zero")
        if type(a) is Poison:
            return a
        if not signed:
            return self.wrap(divide(self.unsigned(a), self.unsigned(b)))
        if b == -1 and a == -self.half:
            raise undefined("overflows: it divides the most negative number by -1")
        return divide(a, b)

    def divsi(self, a: int, b: int) -> Any:
        return self._divide(a, b, True, _truncated)

    def floordivsi(self, a: int, b: int) -> Any:
        return self._divide(a, b, True, int.__floordiv__)

    def ceildivsi(self, a: int, b: int) -> Any:
        return self._divide(a, b, True, lambda a, b: -(-a // b))

    def remsi(self, a: int, b: int) -> Any:
        return self._divide(a, b, True, lambda a, b: a - b * _truncated(a, b))

    def divui(self, a: int, b: int) -> Any:
        return self._divide(a, b, False, int.__floordiv__)

    def ceildivui(self, a: int, b: int) -> Any:
        return self._divide(a, b, False, lambda a, b: -(-a // b))

    def remui(self, a: int, b: int) -> Any:
        return self._divide(a, b, False, int.__mod__)

    # The rest of arith

    @strict
    def maxsi(self, a: int, b: int) -> int:
        return max(a, b)

    @strict
    def minsi(self, a: int, b: int) -> int:
        return min(a, b)

    @strict
    def maxui(self, a: int, b: int) -> int:
        return max(a, b, key=self.unsigned)

    @strict
    def minui(self, a: int, b: int) -> int:
        return min(a, b, key=self.unsigned)

    def addui_extended(self, a: int, b: int) -> tuple[int, int]:
        total = self.unsigned(a) + self.unsigned(b)
        return self.wrap(total), -(total >> self.width)

    def mulsi_extended(self, a: int, b: int) -> tuple[int, int]:
        return self.wrap(a * b), self.wrap(a * b >> self.width)

    def mului_extended(self, a: int, b: int) -> tuple[int, int]:
        return self.mulsi_extended(self.unsigned(a), self.unsigned(b))

    @strict
    def fptosi(self, x: float) -> Any:
        if math.isfinite(x) and self.wrap(int(x)) == int(x):
            return int(x)
        return Poison(f"converts {x}, which is out of range")

    @strict
    def fptoui(self, x: float) -> Any:
        if math.isfinite(x) and 0 <= int(x) <= self.mask:
            return self.wrap(int(x))
        return Poison(f"converts {x}, which is out of range")

    # The math dialect

    def absi(self, a: int) -> int:
        return self.wrap(abs(a))

    @strict
    def ctlz(self, a: int) -> int:
        return self.wrap(self.width - self.unsigned(a).bit_length())

    @strict
    def cttz(self, a: int) -> int:
        return self.wrap((a & -a).bit_length() - 1 if a else self.width)

    @strict
    def ctpop(self, a: int) -> int:
        return self.wrap(self.unsigned(a).bit_count())

    @strict
    def ipowi(self, base: int, power: int) -> Any:
        if power >= 0:
            return self.wrap(pow(base, power, self.mask + 1))
        if not base:
            raise undefined("raises zero to a negative power")
        return self.wrap(base ** (power & 1)) if abs(base) == 1 else 0
