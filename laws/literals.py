"""The numbers and names used in generated inputs: small values and boundary values."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

from ..ir.mlir.attributes import FloatType, IndexType, IntegerType, Type, f64
from .terms import Domain, Rand

_SMALL = (0, 1, -1, 2, -2, 3, -3, 4, 5, 7, 8, -8, 16)
_PLAIN = (0.0, 1.0, -1.0, -0.0, 2.0, 0.5, 3.0, -2.0, 0.1, 10.0, math.inf, -math.inf, math.nan)

# Python's integers are kept small, since an evaluator may use one as an exponent or a loop bound.
INTEGERS = Domain(
    _SMALL, lambda value: value if type(value) is int else None, lambda rand: rand(600) - 300
)
NATURALS = Domain(
    [n for n in _SMALL if n >= 0],
    lambda value: value if type(value) is int and value >= 0 else None,
    lambda rand: rand(300),
)
NAMES = Domain(("x", "y", "z"), lambda value: value if type(value) is str else None)


@cache
def numbers(type_: Type) -> Domain:
    """Return the domain of a scalar type. Integers are signed, and `index` has 64 bits."""
    if isinstance(type_, FloatType):
        return _floats(type_)
    if isinstance(type_, IndexType):
        return _integers(64)
    if isinstance(type_, IntegerType) and type_.signedness == "signless" and type_.width:
        return _integers(type_.width)
    raise ValueError(f"expected a signless integer type, index or a float type, not {type_}")


def _integers(width: int) -> Domain:
    half = 1 << (width - 1)

    def wrap(value: Any) -> int | None:
        return (value + half) % (2 * half) - half if type(value) is int else None

    def arbitrary(rand: Rand) -> int | None:
        bits = rand(width) + 1
        return wrap(rand(1 << bits) if rand(2) else (1 << bits - 1) - rand(2))

    edges = (width - 1, width, half // 2, half - 1, 1 - half, -half)
    return Domain(tuple(dict.fromkeys(map(wrap, _SMALL + edges))), wrap, arbitrary)


def _floats(type_: FloatType) -> Domain:
    def rounded(value: Any) -> float | None:
        try:
            return type_.round(value) if type(value) in (int, float) else None
        except (ValueError, OverflowError):  # some small formats have no infinity or NaN
            return None

    def arbitrary(rand: Rand) -> float | None:
        return type_.from_bits(rand(1 << type_.width)) if rand(2) else rounded(rand(2000) / 7)

    edges = [type_.from_bits(1)]
    if rounded(math.inf) == math.inf:
        largest = type_.from_bits(type_.to_bits(math.inf) - 1)
        edges += [type_.from_bits(type_.to_bits(1.0) + 1), largest, -largest]
    return Domain([v for v in map(rounded, (*_PLAIN, *edges)) if v is not None], rounded, arbitrary)


FLOATS = numbers(f64)


def neighbours(value: Any) -> list[Any]:
    """Return a constant and the nearby values that expose mistakes in comparisons with it."""
    if type(value) in (int, float):
        return [value, value, value - 1, value + 1, -value]
    return [value]
