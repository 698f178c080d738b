"""MLIR's floating-point formats: exact conversion between numbers and bit patterns."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from fractions import Fraction

Real: TypeAlias = "int | float | Fraction"


def fraction(*arguments: Real | str) -> Fraction:
    """A `Fraction`. Only arithmetic on floats needs that module, which is slow to import."""
    import fractions

    return fractions.Fraction(*arguments)  # type: ignore[arg-type]


class FloatFormat(NamedTuple):
    """A bit layout: from the top, a sign, a biased exponent and a fraction."""

    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Literal["ieee", "nan is all ones", "nan is minus zero", "none"] = "ieee"
    signed: bool = True
    stores_leading_bit: bool = False

    @property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.stores_leading_bit + self.fraction_bits

    @property
    def _sign(self) -> int:
        return 1 << (self.exponent_bits + self.fraction_bits)

    @property
    def largest_bits(self) -> int:
        """The bit pattern of the largest finite number."""
        reserved = {"ieee": 1 << self.fraction_bits, "nan is all ones": 1}.get(self.specials, 0)
        return self._sign - 1 - reserved

    @property
    def _least_exponent(self) -> int:
        # The one format without a fraction has no subnormals, and so no zero.
        return bool(self.fraction_bits) - self.bias

    def encode(self, value: Real) -> int:
        """The bit pattern nearest to `value`, with ties to even.

        Overflow produces infinity, or NaN in a format without infinity, or else the largest number.
        """
        negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
        if value != value or (value < 0 and not self.signed):
            bits = self._nan()
        elif value in (math.inf, -math.inf) or (bits := self._round(value)) > self.largest_bits:
            bits = self.largest_bits + (self.specials != "none")
        if negative and self.signed and (bits or self.specials != "nan is minus zero"):
            bits |= self._sign
        if self.stores_leading_bit:
            top, fraction = divmod(bits, 1 << self.fraction_bits)
            leading = bool(top % (1 << self.exponent_bits))
            bits = (top << 1 | leading) << self.fraction_bits | fraction
        return bits

    def _nan(self) -> int:
        if self.specials == "none":
            raise ValueError("this floating-point format has no NaN")
        quiet = 1 << (self.fraction_bits - 1) if self.specials == "ieee" else 0
        return self.largest_bits + 1 + quiet

    def _round(self, value: Real) -> int:
        """The bit pattern for the magnitude of `value`, as if the exponent were unbounded."""
        top, bottom = value.as_integer_ratio()
        top = abs(top)
        if not top:
            return 0
        exponent = top.bit_length() - bottom.bit_length()
        exponent -= top << max(-exponent, 0) < bottom << max(exponent, 0)
        exponent = max(exponent, self._least_exponent)
        shift = self.fraction_bits - exponent
        top, bottom = top << max(shift, 0), bottom << max(-shift, 0)
        significand, rest = divmod(top, bottom)
        significand += 2 * rest + (significand & 1) > bottom
        # The leading bit, and any carry out of it, are added into the exponent field.
        return max(((exponent + self.bias - 1) << self.fraction_bits) + significand, 0)

    def decode(self, bits: int) -> float | Fraction:
        """The exact value of a bit pattern. Zeros, infinities and NaNs are returned as `float`."""
        found = self._ratio(bits)
        return found if isinstance(found, float) else fraction(*found)

    def _ratio(self, bits: int) -> float | tuple[int, int]:
        unit = 1 << self.fraction_bits
        if self.stores_leading_bit:
            bits = (bits >> (self.fraction_bits + 1)) * unit + bits % unit
        negative, magnitude = divmod(bits, self._sign)
        if self.specials == "nan is minus zero" and bits == self._sign:
            return math.nan
        if magnitude > self.largest_bits:
            infinite = self.specials == "ieee" and magnitude == self.largest_bits + 1
            return math.copysign(math.inf if infinite else math.nan, -negative)
        biased, significand = divmod(magnitude, unit)
        if biased or not self.fraction_bits:
            significand += unit
        if not significand:
            return -0.0 if negative else 0.0
        shift = max(biased - self.bias, self._least_exponent) - self.fraction_bits
        significand *= -1 if negative else 1
        return significand << max(shift, 0), 1 << max(-shift, 0)

    def to_float(self, bits: int) -> float:
        """The `float` nearest to a bit pattern's value. Exact for formats of up to 64 bits."""
        if isinstance(found := self._ratio(bits), float):
            return found
        try:
            return found[0] / found[1]
        except OverflowError:
            return math.inf if found[0] > 0 else -math.inf

    def literal(self, bits: int) -> str:
        """A literal that MLIR parses to exactly these bits. MLIR reads decimals as doubles."""
        value = self.to_float(bits)
        if math.isfinite(value):
            digits = 2 + min(self.fraction_bits + 1, 53) * 59 // 196  # as many as LLVM prints
            for text in f"{value:.6e}", f"{value:.{digits}G}".replace("E-0", "E-"):
                if "." in text and self.encode(float(text)) == bits:
                    return text
        return f"0x{bits:0{(self.width + 3) // 4}X}"


FORMATS = {
    "f4E2M1FN": FloatFormat(2, 1, 1, "none"),
    "f6E2M3FN": FloatFormat(2, 3, 1, "none"),
    "f6E3M2FN": FloatFormat(3, 2, 3, "none"),
    "f8E3M4": FloatFormat(3, 4, 3),
    "f8E4M3": FloatFormat(4, 3, 7),
    "f8E4M3FN": FloatFormat(4, 3, 7, "nan is all ones"),
    "f8E4M3FNUZ": FloatFormat(4, 3, 8, "nan is minus zero"),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, 11, "nan is minus zero"),
    "f8E5M2": FloatFormat(5, 2, 15),
    "f8E5M2FNUZ": FloatFormat(5, 2, 16, "nan is minus zero"),
    "f8E8M0FNU": FloatFormat(8, 0, 127, "nan is all ones", signed=False),
    "bf16": FloatFormat(8, 7, 127),
    "f16": FloatFormat(5, 10, 15),
    "tf32": FloatFormat(8, 10, 127),
    "f32": FloatFormat(8, 23, 127),
    "f64": FloatFormat(11, 52, 1023),
    "f80": FloatFormat(15, 63, 16383, stores_leading_bit=True),
    "f128": FloatFormat(15, 112, 16383),
}
