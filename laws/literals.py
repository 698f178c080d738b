"""The numbers and names that inputs hold: small ones, and those at the edges."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

from ..ir.mlir.attributes import FloatType, IndexType, IntegerType, Type, f64
from .terms import Data, Dice

_SMALL = (0, 1, -1, 2, -2, 3, -3, 4, 5, 7, 8, -8, 16)
_ROUND = (0.0, 1.0, -1.0, -0.0, 2.0, 0.5, 3.0, -2.0, 0.1, 10.0, math.inf, -math.inf, math.nan)

# Unbounded integers stay modest: an evaluator may raise to their power, or count up to them.
INTEGERS = Data(
    _SMALL, lambda value: value if type(value) is int else None, lambda dice: dice(600) - 300
)
NAMES = Data(("x", "y", "z"), lambda value: value if type(value) is str else None)


@cache
def numbers(type_: Type) -> Data:
    """The values of a scalar type. Integers are signed, and `index` has 64 bits."""
    if isinstance(type_, FloatType):
        return _floats(type_)
    if isinstance(type_, IndexType):
        return _integers(64)
    if isinstance(type_, IntegerType) and type_.signedness == "signless" and type_.width:
        return _integers(type_.width)
    raise ValueError(f"expected a signless integer type, index or a float type, not {type_}")


def _integers(width: int) -> Data:
    half = 1 << (width - 1)

    def wrap(value: Any) -> int | None:
        return (value + half) % (2 * half) - half if type(value) is int else None

    def wild(dice: Dice) -> int | None:
        bits = dice(width) + 1
        return wrap(dice(1 << bits) if dice(2) else (1 << bits - 1) - dice(2))

    edges = (width - 1, width, half // 2, half - 1, 1 - half, -half)
    return Data(tuple(dict.fromkeys(map(wrap, _SMALL + edges))), wrap, wild)


def _floats(type_: FloatType) -> Data:
    def rounded(value: Any) -> float | None:
        try:
            return type_.round(value) if type(value) in (int, float) else None
        except (ValueError, OverflowError):  # some small formats have no infinity or NaN
            return None

    def wild(dice: Dice) -> float | None:
        return type_.from_bits(dice(1 << type_.width)) if dice(2) else rounded(dice(2000) / 7)

    edges = [type_.from_bits(1)]
    if rounded(math.inf) == math.inf:
        largest = type_.from_bits(type_.to_bits(math.inf) - 1)
        edges += [type_.from_bits(type_.to_bits(1.0) + 1), largest, -largest]
    return Data([v for v in map(rounded, (*_ROUND, *edges)) if v is not None], rounded, wild)


FLOATS = numbers(f64)


def neighbours(value: Any) -> list[Any]:
    """A constant, and those that a comparison with it is likely to get wrong."""
    if type(value) in (int, float):
        return [value, value, value - 1, value + 1, -value]
    return [value]
