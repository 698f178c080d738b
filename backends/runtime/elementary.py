"""C's math functions on doubles. They return NaN or infinity where Python's would raise."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping


def _total(
    function: Callable[[float], float], poles: Mapping[float, float] | None = None
) -> Callable[[float], float]:
    def total(x: float) -> float:
        try:
            return function(x)
        except ValueError:
            return (poles or {}).get(x, math.nan)
        except OverflowError:
            return math.copysign(math.inf, function(math.copysign(1, x)))

    return total


def _integral(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def remainder(a: float, b: float) -> float:
    try:
        return math.fmod(a, b)
    except ValueError:
        return math.nan


def power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (ValueError, OverflowError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base if exponent % 2 == 1 else 1)


_PLAIN = "acos acosh asin asinh atan cbrt cos cosh erf erfc exp exp2 expm1 sin sinh sqrt tan tanh"

FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: _total(getattr(math, name)) for name in _PLAIN.split()},
    **{name: _total(getattr(math, name), {0: -math.inf}) for name in ("log", "log2", "log10")},
    "log1p": _total(math.log1p, {-1: -math.inf}),
    "atanh": _total(math.atanh, {-1: -math.inf, 1: math.inf}),
    "atan2": math.atan2,
    "powf": power,
    "ceil": _integral(math.ceil),
    "floor": _integral(math.floor),
    "trunc": _integral(math.trunc),
    "roundeven": _integral(round),
    "round": _integral(lambda x: math.trunc(abs(x)) + (abs(x) % 1 >= 0.5)),
}
"""Indexed by the name of the op in the math dialect."""
