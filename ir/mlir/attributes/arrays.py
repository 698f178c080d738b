"""Converting the data of constants to and from NumPy arrays. Import it only when it is needed.

An array of *patterns* is flat, and holds each number's bits as an unsigned 64-bit integer.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numpy as np

from .base import Type
from .dense import decode
from .floats import FORMATS, FloatFormat
from .types import ComplexType, FloatType, IndexType, IntegerType, i1

_NATIVE = {"f16": "float16", "f32": "float32", "f64": "float64"}
_DTYPE_NAMES = {
    **{name: f"float{name[1]}_{name[2:].lower()}" for name in FORMATS if name[2] == "E"},
    "bf16": "bfloat16",
    **_NATIVE,
}


def dtype_of(element: Type) -> Any:
    """The narrowest dtype that holds every value of a numeric type."""
    match element:
        case ComplexType(FloatType("f32" | "f64") as half):
            return np.dtype(f"c{half.width // 4}")
        case ComplexType(half):
            return np.dtype([("real", dtype_of(half)), ("imag", dtype_of(half))])
        case FloatType(name) if name in _NATIVE or name == "tf32":
            return np.dtype(_NATIVE.get(name, "float32"))
        case FloatType(name) if name in _DTYPE_NAMES:
            try:
                return np.dtype(getattr(import_module("ml_dtypes"), _DTYPE_NAMES[name]))
            except (ImportError, AttributeError):
                message = f"an array of '{name}' needs ml_dtypes: pip install 'stratagem[numpy]'"
                raise ImportError(message) from None
        case IntegerType() | IndexType():
            if element.width == 1 or element.width > 64:
                return np.dtype(bool if element.width == 1 else object)
            return np.dtype(f"{'u' if element.signedness == 'unsigned' else 'i'}{_size(element)}")
    raise TypeError(f"NumPy has no dtype for '{element}'")


def element_for(dtype: Any) -> Type:
    """The type that a dtype stands for. Signed integers are signless."""
    name: str = dtype.name
    if dtype.kind == "c" or dtype.names == ("real", "imag"):
        return ComplexType(element_for(dtype[0] if dtype.names else np.finfo(dtype).dtype))
    if name.startswith(("int", "uint")):
        return IntegerType(int(name.lstrip("uint")), "unsigned" if name[0] == "u" else "signless")
    for ours, theirs in _DTYPE_NAMES.items():
        if name == theirs:
            return FloatType(ours)
    if name != "bool":
        raise TypeError(f"no MLIR type stands for the dtype '{dtype}'")
    return i1


def _size(element: Any) -> int:
    """The size in bytes of the narrowest NumPy integer that holds the type's bits."""
    return next(size for size in (1, 2, 4, 8) if element.width <= 8 * size)


def unpack(data: bytes | memoryview, element: Any, count: int, packed: bool = True) -> Any:
    """The bits of `count` elements, in the narrowest unsigned dtype. It may be a view of `data`."""
    raw, stored, size = np.frombuffer(data, np.uint8), (element.width + 7) // 8, _size(element)
    if packed and element.width == 1:
        return np.unpackbits(raw, count=count, bitorder="little")
    if stored != size:
        raw = np.pad(raw.reshape(count, stored), ((0, 0), (0, size - stored))).ravel()
    bits = raw.view(f"<u{size}").astype(f"u{size}", copy=False)
    return bits if element.width == 8 * size else bits & ((1 << element.width) - 1)


def pack(bits: Any, element: Any, packed: bool = True) -> bytes:
    """The inverse of `unpack`. It truncates any integers to the type's width."""
    stored, size = (element.width + 7) // 8, _size(element)
    bits = np.ascontiguousarray(bits.astype(f"<u{size}", copy=False))
    if element.width != 8 * size:
        bits = bits & ((1 << element.width) - 1)
    if packed and element.width == 1:
        return np.packbits(bits, bitorder="little").tobytes()
    return bytes(bits.view(np.uint8).reshape(-1, size)[:, :stored].tobytes())


def sign_extended(bits: Any, width: int) -> Any:
    """Unsigned bits as signed integers of the same size."""
    spare, signed = 8 * bits.itemsize - width, bits.view(f"i{bits.itemsize}")
    return signed << spare >> spare if spare else signed


def to_array(data: bytes | memoryview, element: Type, count: int, packed: bool = True) -> Any:
    """A flat array of the elements in `data`. With `packed`, booleans take one bit each."""
    dtype = dtype_of(element)
    if isinstance(element, ComplexType):
        halves = to_array(data, element.element, 2 * count, packed=False)
        if dtype.hasobject:
            return np.array([*zip(halves[::2], halves[1::2])], dtype)
        return halves.view(dtype)
    scalar: Any = element
    if dtype.hasobject:
        return np.array(decode(bytes(data), scalar, count), object)
    bits = unpack(data, scalar, count, packed)
    if dtype.kind == "i":
        return sign_extended(bits, scalar.width)
    return (bits << 13 if str(element) == "tf32" else bits).view(dtype)


def shaped(flat: Any, shape: Any, dtype: Any, copy: bool | None) -> Any:
    """The result of `__array__`. A splat has one element, which is repeated without a copy."""
    array = np.broadcast_to(flat.reshape(() if flat.size == 1 else shape), shape)
    return np.array(array, dtype) if copy else np.asarray(array, dtype)


def to_bytes(array: Any, element: Any, packed: bool = True) -> bytes:
    """The data of a flat array as a type of up to 64 bits. Integers wrap and floats round."""
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if isinstance(element, ComplexType):
        halves = (array["real"], array["imag"]) if array.dtype.names else (array.real, array.imag)
        return to_bytes(np.stack(halves, axis=1).ravel(), element.element, packed=False)
    source = element_for(array.dtype)
    if not isinstance(source, (IntegerType, type(element))):
        raise TypeError(f"an array of {array.dtype} cannot be converted to '{element}'")
    if not isinstance(element, FloatType):
        return pack(array if array.dtype.kind in "biu" else array.astype(np.int8), element, packed)
    if source is element:
        return pack(array.view(f"u{array.itemsize}"), element)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        values = array.astype(np.float64)
    bits, is_done = encode_floats(values, element.format)
    if isinstance(source, IntegerType):
        is_done &= abs(values) < 2.0**53  # or else it was rounded twice
    elif (str(source), str(element)) == ("f32", "tf32"):  # its own dtype, so keep NaN payloads
        exact = array.view(np.uint32) % (1 << 13) == 0
        bits[exact], is_done = array.view(np.uint32)[exact] >> 13, is_done | exact
    numbers = array if array.dtype.kind in "iu" else values
    others, where = np.unique(numbers[~is_done], return_inverse=True)
    bits[~is_done] = np.array([*map(element.to_bits, others.tolist())], np.uint64)[where]
    return pack(bits, element)


def encode_floats(values: Any, format: FloatFormat) -> tuple[Any, Any]:
    """The patterns nearest to some doubles, and which of them are right: those that are finite."""
    with np.errstate(all="ignore"):
        if format in (FORMATS["f32"], FORMATS["f64"]):
            rounded = values.astype(f"f{format.width // 8}")
            return rounded.view(f"u{rounded.itemsize}").astype(np.uint64), np.isfinite(rounded)
        # As in `FloatFormat.encode`, a carry out of the significand goes into the exponent.
        size, least = abs(values), 1 - format.bias
        exponent = np.frexp(np.maximum(size, 2.0**least))[1] - 1
        significand = np.rint(np.ldexp(size, format.fraction_bits - exponent))
        magnitude = (exponent - least) * 2.0**format.fraction_bits + significand
        is_negative = np.signbit(values) & (
            (magnitude > 0) | (format.specials != "nan is minus zero")
        )
        bits = (magnitude + is_negative * 2.0 ** (format.width - 1)).astype(np.uint64)
        return bits, (magnitude <= format.largest_bits) & format.signed


def decode_floats(bits: Any, format: FloatFormat) -> Any:
    """The exact values of some patterns, as doubles."""
    with np.errstate(invalid="ignore"):  # a signalling NaN
        if format.width == 64:
            return bits.view(np.float64)
        if format.exponent_bits == 8 and format.signed:  # the high bits of an f32
            return (bits.astype(np.uint32) << (32 - format.width)).view(np.float32).astype(float)
    if format == FORMATS["f16"]:
        return bits.astype(np.uint16).view(np.float16).astype(float)
    return np.array([*map(format.to_float, range(1 << format.width))])[bits]
