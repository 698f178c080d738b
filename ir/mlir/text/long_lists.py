"""Reading a long list of numbers in `dense<...>` with NumPy. Import it only when it is needed.

Anything unusual, and every error, is left to the parser of `numbers`.
"""

import re
from typing import Any

import numpy as np

from ..attributes import ComplexType, FloatType, IndexType, IntegerType, ShapedType, arrays

_FLOAT = rb"-?[0-9]++\.[0-9]*+(?:[eE][-+]?[0-9]++)?+|0x[0-9A-Fa-f]{1,16}+"
_INTEGER = rb"[0-9]{1,20}+|-[1-9][0-9]{0,19}+"
_PATTERN = re.compile(rb"0x[0-9A-Fa-f]+")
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
    numbers = text.translate(None, b"[]() \t\n")
    return (_floats if is_float else _integers)(numbers, scalar, not is_complex)


def _floats(text: bytes, type: Any, _: bool) -> bytes | None:
    patterns = [int(each, 16) for each in _PATTERN.findall(text)] if b"x" in text else []
    values = np.fromstring(_PATTERN.sub(b"nan", text) if patterns else text, float, sep=",")
    if max(patterns, default=0) >> type.width:
        return None
    is_pattern = np.isnan(values)
    values[is_pattern] = 1
    bits = arrays.unpack(arrays.to_bytes(values, type), type, len(values)).copy()
    bits[is_pattern] = np.array(patterns, np.uint64)
    return arrays.pack(bits, type)


def _integers(text: bytes, type: Any, packed: bool) -> bytes | None:
    dtype = np.int64 if b"-" in text else np.uint64
    values = np.fromstring(text.replace(b"true", b"1").replace(b"false", b"0"), dtype, sep=",")
    least = 0 if type.signedness == "unsigned" else -(1 << type.width - 1)
    is_signed = type.signedness == "signed" or isinstance(type, IndexType)
    # A number that is too long is read as the dtype's limit.
    least = max(least, -(1 << 63) + 1)
    limit = min(1 << type.width - is_signed, np.iinfo(dtype).max)
    fits = least <= int(values.min()) and int(values.max()) < limit
    return arrays.pack(values, type, packed) if fits else None
