"""Floating-point operations."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from . import elementary
from .formats import Format
from .poison import Poison, strict


def _signed_zeros(x: float) -> tuple[float, float]:
    return x, math.copysign(1, x)


class Float(Format):
    """The operations of one float type. A method named after an op implements that op."""

    @strict
    def divf(self, a: float, b: float) -> Any:
        return self.round(elementary.divide(a, b))

    @strict
    def remf(self, a: float, b: float) -> Any:
        return self.round(elementary.remainder(a, b))

    @strict
    def maximumf(self, a: float, b: float) -> Any:
        return a if a != a else b if b != b else max(a, b, key=_signed_zeros)

    @strict
    def minimumf(self, a: float, b: float) -> Any:
        return a if a != a else b if b != b else min(a, b, key=_signed_zeros)

    @strict
    def maxnumf(self, a: float, b: float) -> Any:
        return a if b != b else b if a != a else self.maximumf(a, b)

    @strict
    def minnumf(self, a: float, b: float) -> Any:
        return a if b != b else b if a != a else self.minimumf(a, b)

    @strict
    def clampf(self, x: float, low: float, high: float) -> Any:
        if low > high:
            return Poison("has a minimum above its maximum")
        return self.maximumf(self.minimumf(x, high), low)

    @strict
    def copysign(self, x: float, sign: float) -> float:
        return self.signed(math.copysign(x, sign))

    def signed(self, x: float) -> float:
        """Round `x` after a change of sign. Some small formats have no -0, or no sign at all."""
        return x if self.ieee else self.round(x)

    @strict
    def fma(self, a: float, b: float, c: float) -> Any:
        if not (math.isfinite(a) and math.isfinite(b)):
            return self.round(a * b + c)
        if not math.isfinite(c):
            return self.round(c)
        exact = Fraction(a) * Fraction(b) + Fraction(c)
        return self.convert(exact) if exact else self.round(a * b + c)  # for the sign of zero

    @strict
    def rsqrt(self, x: float) -> Any:
        """As in MLIR's lowering, the square root and the quotient are rounded separately."""
        return self.divf(1.0, self.round(elementary.FUNCTIONS["sqrt"](x)))

    def sincos(self, x: float) -> tuple[float, float]:
        return _ROUNDED["sin"](self, x), _ROUNDED["cos"](self, x)

    @strict
    def fpowi(self, base: float, power: int) -> Any:
        size = elementary.power(abs(base), max(-(2**1000), min(power, 2**1000)))
        return self.round(math.copysign(size, base) if power & 1 else size)

    @strict
    def isnan(self, x: float) -> int:
        return -math.isnan(x)

    @strict
    def isinf(self, x: float) -> int:
        return -math.isinf(x)

    @strict
    def isfinite(self, x: float) -> int:
        return -math.isfinite(x)

    @strict
    def isnormal(self, x: float) -> int:
        return -(2.0**self.least_exponent <= abs(x) < math.inf)


def _rounded(function: Callable[..., float]) -> Callable[..., Any]:
    return strict(lambda self, *arguments: self.round(function(*arguments)))


_ROUNDED = {name: _rounded(function) for name, function in elementary.FUNCTIONS.items()}
for _name, _method in _ROUNDED.items():
    # `Format.round` already exists, and rounds to the float type.
    setattr(Float, "round_away" if _name == "round" else _name, _method)


def _assuming(flag: str, what: str, excluded: Callable[[float], bool]) -> Callable[..., Any]:
    def assume(result: Any, *operands: Any) -> Any:
        if any(type(x) is float and excluded(x) for x in (result, *operands)):
            return Poison(f"meets {what}, despite {flag}")
        return result

    return assume


nnan = _assuming("nnan", "a NaN", math.isnan)
ninf = _assuming("ninf", "an infinity", math.isinf)
