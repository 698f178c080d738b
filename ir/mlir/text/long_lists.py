"""Reading a long list of numbers in `dense<...>` in bulk, without a token for each.

Anything unusual, and every error, is left to the parser of `numbers`.
"""

import re
import struct
from contextlib import suppress
from typing import Any

from ..attributes import ComplexType, FloatType, IndexType, IntegerType, ShapedType
from ..attributes.dense import has_numpy

_FLOAT = rb"-?[0-9]++\.[0-9]*+(?:[eE][-+]?[0-9]++)?+|0x[0-9A-Fa-f]{1,16}+"
_INTEGER = rb"[0-9]{1,20}+|-[1-9][0-9]{0,19}+"
_BATCH = re.compile(rb"[^,].{0,30000}+[^,]*+")
"""Whole numbers, few enough that the objects made for them take little memory."""
_FLOAT_CODES = {"f16": "e", "f32": "f", "f64": "d"}
_INTEGER_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_NOT_PUNCTUATION = bytes(set(range(128)) - set(b"[](),"))


def read(text: bytes, type: ShapedType) -> bytes | None:
    """The data of the nested lists in `text`, or None if the parser has to read them."""
    is_complex = isinstance(type.element, ComplexType)
    scalar: Any = type.element.element if isinstance(type.element, ComplexType) else type.element
    if not isinstance(scalar, FloatType | IntegerType | IndexType) or not 0 < scalar.width <= 64:
        return None
    is_float = isinstance(scalar, FloatType)
    item = rb"[\[( \t\n]*+(?:%b)[\]) \t\n]*+" % (
        _FLOAT if is_float else _INTEGER + b"|true|false" * (scalar.width == 1)
    )
    if not 0 < (type.size or 0) < len(text) or not re.fullmatch(
        b"%b(?:,%b)*+" % (item, item), text
    ):
        return None
    punctuation = b"(,)" * is_complex
    for size in reversed(type.shape or ()):
        punctuation = b"[%b%b]" % ((punctuation + b",") * ((size or 0) - 1), punctuation)
        if len(punctuation) > len(text):
            return None
    if text.translate(None, _NOT_PUNCTUATION) != punctuation:
        return None
    convert: Any = _floats if is_float else _integers
    data = []
    for batch in _BATCH.finditer(text.translate(None, b"[]() \t\n")):
        if (converted := convert(batch[0], scalar)) is None:
            return None
        data.append(converted)
    return b"".join(data)


def _floats(text: bytes, type: FloatType) -> bytes | None:
    literals = text.split(b",")
    if b"x" not in text:
        return _rounded([*map(float, literals)], type)
    patterns = {at: int(each, 16) for at, each in enumerate(literals) if b"x" in each}
    if max(patterns.values()) >> type.width:
        return None
    values = [1.0 if at in patterns else float(each) for at, each in enumerate(literals)]
    data, size = bytearray(_rounded(values, type)), (type.width + 7) // 8
    for at, bits in patterns.items():
        data[at * size : (at + 1) * size] = bits.to_bytes(size, "little")
    return bytes(data)


def _rounded(values: list[float], type: FloatType) -> bytes:
    if code := _FLOAT_CODES.get(str(type)):
        with suppress(OverflowError):
            return struct.pack(f"<{len(values)}{code}", *values)
    if len(values) > 1500 and has_numpy():  # fewer would not repay its import
        import numpy as np

        from ..attributes import arrays

        return arrays.to_bytes(np.array(values), type)
    return _packed([*map(type.to_bits, values)], type.width)


def _integers(text: bytes, type: IntegerType | IndexType) -> bytes | None:
    values = [*map(int, text.replace(b"true", b"1").replace(b"false", b"0").split(b","))]
    least = 0 if type.signedness == "unsigned" else -(1 << type.width - 1)
    is_signed = type.signedness == "signed" or isinstance(type, IndexType)
    if min(values) < least or max(values) >= 1 << type.width - is_signed:
        return None
    mask = (1 << type.width) - 1
    return _packed([value & mask for value in values] if b"-" in text else values, type.width)


def _packed(patterns: list[int], width: int) -> bytes:
    """Little-endian bytes. A boolean takes a whole one."""
    if code := _INTEGER_CODES.get(size := (width + 7) // 8):
        return struct.pack(f"<{len(patterns)}{code}", *patterns)
    return b"".join([bits.to_bytes(size, "little") for bits in patterns])
