"""Exact rational arithmetic on floats, and rounding to any float format."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias, Union

from ....ir.mlir.attributes.floats import FloatFormat, fraction

if TYPE_CHECKING:
    from fractions import Fraction

Exact: TypeAlias = Union["Fraction", float]
"""An exact number. As in `FloatFormat.decode`, only zeros, infinities and NaN are `float`s."""


def is_nan(x: Exact) -> bool:
    return x != x


def is_infinite(x: Exact) -> bool:
    return x in (math.inf, -math.inf)


def is_negative(x: Exact) -> bool:
    return math.copysign(1, _as_float(x)) < 0


def is_quiet(bits: int, format: FloatFormat) -> bool:
    """Whether a NaN is quiet, so that arithmetic returns it unchanged."""
    return format.specials != "ieee" or bool(bits >> (format.fraction_bits - 1) & 1)


def signed_like(magnitude: Fraction | int, x: Exact) -> Exact:
    """`magnitude` with the sign of `x`, even if it is zero."""
    value = fraction(magnitude) or 0.0
    return -value if is_negative(x) else value


def _as_float(x: Exact) -> float:
    """A float that behaves like `x` when the other operand is a zero or an infinity."""
    return x if isinstance(x, float) else 1.0 if x > 0 else -1.0


def add(x: Exact, y: Exact) -> Exact:
    if is_nan(x) or is_infinite(x) or is_infinite(y) or x == y == 0:
        return _as_float(x) + _as_float(y)
    return fraction(x) + fraction(y) or 0.0


def multiply(x: Exact, y: Exact) -> Exact:
    return _as_float(x) * _as_float(y) if isinstance(x, float) or isinstance(y, float) else x * y


def divide(x: Exact, y: Exact) -> Exact:
    return multiply(x, 1 / y if y else math.copysign(math.inf, y))


def remainder(x: Exact, y: Exact) -> Exact:
    if is_infinite(x) or not y:
        return math.nan
    return x if is_infinite(y) else signed_like(abs(fraction(x)) % abs(fraction(y)), x)


def rank(x: Exact) -> tuple[Exact, bool]:
    """A sort key for numbers that puts -0.0 before 0.0."""
    return x, not is_negative(x)


def largest(format: FloatFormat) -> Fraction:
    """The largest finite number of a format that has infinities."""
    return (2 - fraction(1, 2) ** format.fraction_bits) * fraction(2) ** format.bias


def includes(wide: FloatFormat, narrow: FloatFormat) -> bool:
    """Whether `wide` is known to represent every value of `narrow` exactly."""
    return (
        wide.specials == "ieee"
        and wide.fraction_bits >= narrow.fraction_bits
        and wide.bias >= narrow.bias
        and wide.bias >= (1 << narrow.exponent_bits) - narrow.bias - 1 - (narrow.specials == "ieee")
    )


def includes_integers(format: FloatFormat, width: int) -> bool:
    """Whether `format` represents every signed and unsigned integer of this width exactly."""
    return format.specials == "ieee" and width <= min(format.fraction_bits + 1, format.bias)


def encode_exact(x: Exact, format: FloatFormat) -> int | None:
    """The bits of `x`, or None if the format cannot represent it exactly."""
    if is_nan(x):
        return None
    try:
        bits = format.encode(x)
    except ValueError:
        return None
    return bits if format.decode(bits) == x else None


def rounded(x: Exact, format: FloatFormat, mode: str | None = None) -> int | None:
    """The bits of `x` after rounding. The default mode is to nearest, ties to even.

    It returns None where targets differ: for a new NaN, and on overflow without infinities.
    """
    if isinstance(x, float) or not format.fraction_bits:
        return encode_exact(x, format)
    size = abs(x)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < fraction(2) ** exponent
    unit = fraction(2) ** (max(exponent, 1 - format.bias) - format.fraction_bits)
    inward = mode in ("toward_zero", "downward" if x > 0 else "upward")
    if mode in (None, "to_nearest_even"):
        size = round(size / unit) * unit
    elif mode == "to_nearest_away":
        size = math.floor(size / unit + fraction(1, 2)) * unit
    else:
        size = (math.floor(size / unit) if inward else math.ceil(size / unit)) * unit
    if format.specials == "ieee" and size > largest(format):
        limit = largest(format) if inward else math.inf
        return format.encode(limit if x > 0 else -limit)
    return encode_exact(signed_like(size, x), format)


def apply_rounded(
    function: Callable[..., Exact], format: FloatFormat, *operands: int
) -> int | None:
    """Apply `function` to the operands and round. A single quiet NaN operand is propagated."""
    values = [format.decode(bits) for bits in operands]
    nans = {bits for bits, value in zip(operands, values) if is_nan(value)}
    if not nans:
        return rounded(function(*values), format)
    nan = nans.pop()
    return nan if not nans and is_quiet(nan, format) else None


def convert(
    bits: int, source: FloatFormat, target: FloatFormat, mode: str | None = None
) -> int | None:
    """Convert a float to another format. A quiet NaN keeps its sign and its high payload bits."""
    value = source.decode(bits)
    if not is_nan(value):
        return rounded(value, target, mode)
    if not (source.specials == target.specials == "ieee" and is_quiet(bits, source)):
        return None
    payload = bits % (1 << source.fraction_bits) << target.fraction_bits >> source.fraction_bits
    return target.encode(value) | payload
