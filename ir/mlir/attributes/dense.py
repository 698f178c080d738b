"""Attributes that hold many numbers. They store text or bytes, and decode them on demand."""

from __future__ import annotations

from binascii import a2b_hex
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import accumulate
from operator import mul
from typing import TYPE_CHECKING, Any, Self

from ...core.scalars import from_numpy
from .base import Attribute, Part, Type, as_type
from .escaping import quote, unquote
from .regexes import regex
from .scalars import integer_literal, wrap
from .shaped import ShapedType, TensorType
from .types import ComplexType, FloatType, IndexType, IntegerType, i1

if TYPE_CHECKING:  # Most programs have no large data, and start sooner without it.
    from .blobs import Blob

NUMERIC = (IntegerType, IndexType, FloatType, ComplexType)
"""The types whose elements are numbers. Those of any other type are strings."""

MAX_LISTED = 100
"""More numbers than this are stored as bytes. All but booleans then print in hex, as in MLIR."""

_MAX_LISTED_RANK = 32
"""Beyond this, booleans print in hex too, since the brackets would grow without bound."""

_ELEMENT = regex(r'"[^"]*"|\([^)]*\)|[^\[\], ]+')


class DenseArrayAttr(Attribute):
    """A flat array of integers or floats, `array<i32: 1, 2>`."""

    __match_args__ = ("element", "values")
    element: IntegerType | FloatType
    _literals: str

    def __new__(cls, element: Type | str, values: Iterable[int | float] = ()) -> Self:
        element = as_type(element)
        return cls.from_literals(element, [_literal(value, element) for value in values])

    @classmethod
    def from_literals(cls, element: Type, literals: Iterable[str]) -> Self:
        """Create one from each element's canonical text, which preserves NaN payloads."""
        if not isinstance(element, IntegerType | IndexType | FloatType):
            raise ValueError(f"expected an integer or float type, not '{element}'")
        if element is not i1 and element.width % 8:
            raise ValueError("the width of an array's elements must be a multiple of 8")
        body = ", ".join(literals)
        return cls._intern(
            f"array<{element}{body and ': '}{body}>", element=element, _literals=body
        )

    @cached_property
    def values(self) -> tuple[Any, ...]:
        """The elements as Python numbers."""
        return tuple(_value(each, self.element) for each in _ELEMENT.findall(self._literals))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        literals = _ELEMENT.findall(self._literals)
        dense = DenseElementsAttr.from_literals(TensorType([len(literals)], self.element), literals)
        return dense.__array__(dtype, copy)


class DenseElementsAttr(Attribute):
    """A constant tensor or vector, `dense<[1, 2]> : tensor<2xi32>`.

    `values` has every element in row-major order, or a single one for a splat. A complex element is
    a pair. `np.asarray(attribute)` is a read-only array of the elements.
    """

    __match_args__ = ("type", "values")
    type: ShapedType
    _body: str | Blob

    def __new__(cls, type: Type | str, values: Iterable[object]) -> Self:
        type = static_type(as_type(type))
        return cls.from_literals(type, [_literal(value, type.element) for value in values])

    @classmethod
    def from_literals(cls, type: ShapedType, literals: Sequence[str]) -> Self:
        """Create one from each element's canonical text, which preserves NaN payloads."""
        if len(literals) not in (1, type.size):
            raise ValueError(f"'{type}' cannot hold {len(literals)} elements")
        if len(set(literals)) <= 1:
            return cls._from_body(type, "".join(literals[:1]))
        scalar = _scalar(type.element)
        # Very wide integers stay in a list, which is much shorter than their bytes.
        if len(literals) > MAX_LISTED and isinstance(scalar, NUMERIC) and _byte_size(scalar) <= 16:
            return cls.from_bytes(type, _encode(literals, type.element))
        return cls._from_body(type, _nested(list(literals), type))

    @classmethod
    def from_hex(cls, type: ShapedType, digits: str) -> Self:
        """Create one from the elements' little-endian bytes, as hex digits."""
        return cls.from_bytes(type, a2b_hex(digits))

    @classmethod
    def from_bytes(cls, type: ShapedType, data: bytes) -> Self:
        """Create one from the little-endian bytes of every element, or of one for a splat.

        Booleans are packed eight to a byte, lowest bit first, and their splat is 0x00 or 0xFF.
        They may also take a byte each, as they do after MLIR 22.
        """
        element, count, step = type.element, static_type(type).size or 0, _byte_size(type.element)
        if _is_packed(element):
            if len(data) == count > 1 and not data.translate(None, b"\0\1"):
                digits = data.translate(bytes.maketrans(b"\0\1", b"01"))
                data = int(digits[::-1], 2).to_bytes((count + 7) // 8, "little")
            fits = len(data) == (count + 7) // 8 or data in (b"\0", b"\xff")
            used = min(count or 8, 8 * len(data))
            is_splat = (int.from_bytes(data, "little") & (1 << used) - 1).bit_count() in (0, used)
        else:
            fits = len(data) in (step, step * count)
            is_splat = data.startswith(memoryview(data)[step:])  # each element equals the next
        if not fits:
            raise ValueError(f"{len(data)} bytes of hex data do not fit '{type}'")
        if is_splat and (data or count):
            return cls.from_literals(type, _literals(data, element, 1))
        if count <= MAX_LISTED:
            return cls.from_literals(type, _literals(data, element, count))
        from .blobs import Blob

        # No hex form of booleans is read by both MLIR 22 and later versions, such as JAX's.
        data, is_listed = (
            bytes(data),
            _is_packed(element) and len(type.shape or ()) <= _MAX_LISTED_RANK,
        )
        return cls._from_body(
            type, Blob(data, partial(_booleans, data, type) if is_listed else None)
        )

    @classmethod
    def from_array(cls, array: Any, type: Type | str | None = None) -> Self:
        """Create one from a NumPy array, or from anything that `np.asarray` accepts.

        `type` is a shaped type of the array's shape, or the element type of a tensor. By default it
        follows the dtype. Integers wrap and floats round to it.
        """
        from .dense_arrays import from_array

        return from_array(cls, array, type)

    @classmethod
    def _from_body(cls, type: ShapedType, body: str | Blob) -> Self:
        return cls._compose("dense<", body, "> : ", type, type=type, _body=body)

    @property
    def body(self) -> str:
        """The text between the angle brackets."""
        return str(self._body)

    @property
    def data(self) -> bytes | None:
        """The bytes that `from_bytes` takes, if the elements are stored in that form."""
        return None if isinstance(self._body, str) else self._body.data

    @cached_property
    def _stored(self) -> tuple[Any, ...]:
        if self.data is not None:
            return decode(self.data, self.type.element, self.type.size or 0)
        return tuple(_value(each, self.type.element) for each in _ELEMENT.findall(self.body))

    @cached_property
    def splat(self) -> Any:
        """The value of every element if all are equal, and otherwise None."""
        return None if self.data or self.body[:1] in ("[", "") else self._stored[0]

    @cached_property
    def bits(self) -> tuple[int, ...]:
        """The bit pattern of each integer or float, or a single pattern for a splat."""
        if self.data is not None:
            return tuple(_patterns(self.data, self.type.element, self.type.size or 0))
        return tuple(_pattern(each, self.type.element) for each in _ELEMENT.findall(self.body))

    @property
    def values(self) -> tuple[Any, ...]:
        """Every element, in row-major order."""
        stored, size = self._stored, self.type.size or 0
        return stored if len(stored) == size else stored[:1] * size

    def value_at(self, position: int) -> Any:
        """`values[position]`, without decoding all of a large constant."""
        element, position = self.type.element, range(self.type.size or 0)[position]
        if self.data is None:
            return self._stored[position % len(self._stored)]
        if _is_packed(element):
            return decode(bytes([self.data[position // 8]]), element, 8)[position % 8]
        step = _byte_size(element)
        return decode(self.data[position * step : (position + 1) * step], element, 1)[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from .dense_arrays import dense_to_array

        return dense_to_array(self, dtype, copy)


class ElementsAttr(Attribute):
    """`dense_resource<name> : type` or `sparse<indices, values> : type`, stored as text.

    A resource that was read from a file keeps that file's blob, which `np.asarray` decodes. It
    equals another only if their blobs are equal too.
    """

    __match_args__ = ("kind", "body", "type")
    kind: str
    body: str
    type: ShapedType
    _blob: bytes | None

    def __new__(cls, kind: str, body: str, type: Type | str, blob: bytes | None = None) -> Self:
        type = as_type(type)
        if not isinstance(type, ShapedType):
            raise ValueError(f"'{kind}' needs a shaped type, not '{type}'")
        name: Part = body
        if blob is not None:
            from .blobs import Resource

            name = Resource(body, blob)
        return cls._compose(
            f"{kind}<", name, "> : ", type, kind=kind, body=body, type=type, _blob=blob
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from .dense_arrays import resource_to_array

        return resource_to_array(self, dtype, copy)


def static_type(type: Type) -> ShapedType:
    """Return `type`, or raise `ValueError` unless it has a static shape."""
    if not isinstance(type, ShapedType) or type.shape is None or None in type.shape:
        raise ValueError(f"an elements literal needs a type of static shape, not '{type}'")
    return type


def _nested(literals: list[str], type: ShapedType) -> str:
    """The literals in lists of the type's shape. It changes `literals`."""
    for stride in accumulate((size or 0 for size in reversed(type.shape or ())), mul):
        for start in range(0, len(literals), stride):
            literals[start] = f"[{literals[start]}"
            literals[start + stride - 1] += "]"
    return ", ".join(literals)


def _booleans(data: bytes, type: ShapedType) -> str:
    words = {str(bit): _literal(bit, type.element) for bit in (0, 1)}
    digits = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"[::-1][: type.size]
    return _nested([*map(words.__getitem__, digits)], type)


def _literal(value: Any, type: Type) -> str:
    value = from_numpy(value)
    match type:
        case IntegerType() | IndexType():
            return integer_literal(wrap(int(value.__index__()), type), type)
        case FloatType():
            return type.format.literal(type.to_bits(value))
        case ComplexType(element):
            real, imaginary = (value.real, value.imag) if isinstance(value, complex) else value
            return f"({_literal(real, element)},{_literal(imaginary, element)})"
    return quote(value)


def _value(literal: str, type: Type) -> Any:
    match type:
        case IntegerType() | IndexType():
            return -(literal == "true") if type is i1 else int(literal, 0)
        case FloatType():
            return type.round(float(literal)) if "." in literal else type.from_bits(int(literal, 0))
        case ComplexType(element):
            return tuple(_value(half, element) for half in literal[1:-1].split(","))
    return unquote(literal)


def _byte_size(type: Any) -> int:
    return 2 * _byte_size(type.element) if isinstance(type, ComplexType) else (type.width + 7) // 8


def _scalar(type: Type) -> Any:
    return type.element if isinstance(type, ComplexType) else type


def _is_packed(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.width == 1


def _pattern(literal: str, type: Any) -> int:
    if "." in literal:
        return int(type.to_bits(float(literal)))
    return int(literal == "true") if type is i1 else int(literal, 0) & (1 << type.width) - 1


def _encode(literals: Sequence[str], type: Type) -> bytes:
    scalar = _scalar(type)
    if scalar is not type:
        literals = [half for pair in literals for half in pair[1:-1].split(",")]
    patterns = [_pattern(each, scalar) for each in literals]
    if _is_packed(type):
        number = int("".join(map(str, reversed(patterns))) or "0", 2)
        return number.to_bytes((len(patterns) + 7) // 8, "little")
    return b"".join(each.to_bytes(_byte_size(scalar), "little") for each in patterns)


def _patterns(data: bytes, type: Type, count: int) -> list[int]:
    """The bits of the first `count` elements. A complex number has two entries."""
    if _is_packed(type):
        return [data[at // 8] >> at % 8 & 1 for at in range(count)]
    scalar = _scalar(type)
    step, mask = _byte_size(scalar), (1 << scalar.width) - 1
    starts = (step * at for at in range(count if scalar is type else 2 * count))
    return [int.from_bytes(data[at : at + step], "little") & mask for at in starts]


def decode(data: bytes, type: Type, count: int) -> tuple[Any, ...]:
    """The first `count` elements as Python numbers."""
    scalar = _scalar(type)
    convert = scalar.from_bits if isinstance(scalar, FloatType) else lambda bits: wrap(bits, scalar)
    found = tuple(map(convert, _patterns(data, type, count)))
    return found if scalar is type else tuple(zip(found[::2], found[1::2]))


def _literals(data: bytes, type: Type, count: int) -> list[str]:
    scalar = _scalar(type)
    spell = (
        scalar.format.literal if isinstance(scalar, FloatType) else lambda x: _literal(x, scalar)
    )
    found = [*map(spell, _patterns(data, type, count))]
    return found if scalar is type else [f"({a},{b})" for a, b in zip(found[::2], found[1::2])]


def has_numpy() -> bool:
    """Whether NumPy can be imported. If so, this imports it."""
    try:
        import numpy  # noqa: F401
    except ImportError:
        return False
    return True
