"""Bit patterns and rounding for floats of up to 64 bits, which are held in Python's `float`.

A NaN keeps its sign, and its payload is stored in the top bits of the double's payload. Python
copies and negates a double without changing its other bits, so a signalling NaN stays signalling
until it is used in arithmetic.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ...ir.mlir.attributes import FloatType
from .poison import Poison, strict

_DOUBLE, _PATTERN = struct.Struct("d"), struct.Struct("Q")
_FRACTION = (1 << 52) - 1

ROUNDINGS: dict[str, Callable[[Fraction], int]] = {
    "to_nearest_even": round,
    "downward": math.floor,
    "upward": math.ceil,
    "toward_zero": math.trunc,
    "to_nearest_away": lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)),
}
"""In the order of arith's rounding mode enum."""


def _pattern(x: float) -> int:
    return int(_PATTERN.unpack(_DOUBLE.pack(x))[0])


def _double(pattern: int) -> float:
    return float(_DOUBLE.unpack(_PATTERN.pack(pattern))[0])


class Format:
    def __init__(self, name: str) -> None:
        self.format = layout = FloatType(name).format
        self.name, self.width = name, layout.width
        self.ieee = layout.specials == "ieee"
        self.precision = layout.fraction_bits
        self.least_exponent = bool(self.precision) - layout.bias
        self.largest = layout.to_float(layout.largest_bits)

    @strict
    def from_bits(self, bits: int) -> float:
        bits &= (1 << self.width) - 1
        x = self.format.to_float(bits)
        if x == x or not self.ieee:
            return x
        payload = bits << 52 - self.precision & _FRACTION
        return _double(bits >> self.width - 1 << 63 | 0x7FF << 52 | payload)

    @strict
    def bits(self, x: float) -> int:
        if x == x or not self.ieee:
            return self.format.encode(x)
        payload = (_pattern(x) & _FRACTION) >> 52 - self.precision
        infinity = self.format.encode(math.copysign(math.inf, x))
        return infinity | (payload or 1 << self.precision - 1)

    def round(self, x: Any) -> Any:
        """Round a double to this format, with ties to even. A NaN becomes quiet.

        Rounding a sum, difference, product, quotient or square root twice is still correct, because
        a double has more than twice the precision of every narrower format.
        """
        if type(x) is Poison:
            return x
        if x != x:
            if self.format.specials == "none":
                return Poison(f"produces a NaN, which {self.name} does not have")
            return self.from_bits(self.bits(_double(_pattern(x) | 1 << 51)))
        if not self.ieee or abs(x) > self.largest:
            return self.format.to_float(self.format.encode(x))
        unit = max(math.frexp(x)[1] - 1, self.least_exponent) - self.precision
        return math.copysign(math.ldexp(round(math.ldexp(x, -unit)), unit), x)

    @strict
    def convert(self, number: int | float | Fraction, mode: str = "to_nearest_even") -> Any:
        """Convert any number to this format, rounding only once."""
        if not number or (isinstance(number, float) and not math.isfinite(number)):
            return self.round(float(number))
        exact, sign = Fraction(number), -1 if number < 0 else 1
        exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
        exponent -= abs(exact) < Fraction(2) ** exponent
        unit = Fraction(2) ** (max(exponent, self.least_exponent) - self.precision)
        rounded = abs(ROUNDINGS[mode](exact / unit) * unit)
        if rounded <= self.largest:
            return self.round(sign * float(rounded))
        inward = mode in ("toward_zero", "upward" if sign < 0 else "downward")
        return self.round(sign * (self.largest if inward else math.inf))
