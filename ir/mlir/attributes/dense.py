"""Attributes that hold many numbers. They store text, and decode it on demand."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from operator import mul
from typing import Any, Self

from ...core.scalars import from_numpy
from .base import Attribute, Type, as_type
from .escaping import quote, unquote
from .scalars import integer_literal, wrap
from .shaped import ShapedType
from .types import ComplexType, FloatType, IndexType, IntegerType, i1

NUMERIC = (IntegerType, IndexType, FloatType, ComplexType)
"""The types whose elements are numbers. Those of any other type are strings."""

_ELEMENT = re.compile(r'"[^"]*"|\([^)]*\)|[^\[\], ]+')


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


class DenseElementsAttr(Attribute):
    """A constant tensor or vector, `dense<[1, 2]> : tensor<2xi32>`.

    `values` has every element in row-major order, or a single one for a splat. A complex element is
    a pair. Data written as a hex string stays in hex, and does not equal the same data as a list.
    """

    __match_args__ = ("type", "values")
    type: ShapedType
    body: str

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
        rows = list(literals)
        for stride in accumulate((size or 0 for size in reversed(type.shape or ())), mul):
            for start in range(0, len(rows), stride):
                rows[start] = f"[{rows[start]}"
                rows[start + stride - 1] += "]"
        return cls._from_body(type, ", ".join(rows))

    @classmethod
    def from_hex(cls, type: ShapedType, digits: str) -> Self:
        """Create one from the elements' little-endian bytes, as hex digits."""
        size, count = len(digits) // 2, type.size or 0
        if type.element is i1:  # packed eight to a byte; a splat is one whole byte
            fits = size == (count + 7) // 8 or digits.upper() in ("00", "FF")
        else:
            fits = size in (_byte_size(type.element), _byte_size(type.element) * count)
        if not fits:
            raise ValueError(f"{size} bytes of hex data do not fit '{type}'")
        return cls._from_body(type, f'"0x{digits.upper()}"')

    @classmethod
    def _from_body(cls, type: ShapedType, body: str) -> Self:
        return cls._compose(f"dense<{body}> : ", type, type=type, body=body)

    @cached_property
    def _stored(self) -> tuple[Any, ...]:
        element = self.type.element
        if self.body.startswith('"') and isinstance(element, NUMERIC):
            return _unpack(bytes.fromhex(self.body[3:-1]), element)[: self.type.size]
        return tuple(_value(each, element) for each in _ELEMENT.findall(self.body))

    @cached_property
    def splat(self) -> Any:
        """The value of every element if all are equal, and otherwise None."""
        if self.body.startswith("[") or len(set(map(repr, self._stored))) != 1:
            return None
        return self._stored[0]

    @cached_property
    def bits(self) -> tuple[int, ...]:
        """The bit pattern of each integer or float, or a single pattern for a splat."""
        element: Any = self.type.element
        if not isinstance(element, FloatType):
            found = self._stored
        elif self.body.startswith('"'):
            found = _unpack(bytes.fromhex(self.body[3:-1]), IntegerType(element.width))
        else:
            literals = _ELEMENT.findall(self.body)
            found = tuple(element.to_bits(float(x)) if "." in x else int(x, 0) for x in literals)
        patterns = tuple(each % (1 << element.width) for each in found)
        return patterns[:1] if len(set(patterns)) == 1 else patterns

    @property
    def values(self) -> tuple[Any, ...]:
        """Every element, in row-major order."""
        stored, size = self._stored, self.type.size or 0
        return stored if len(stored) == size else stored[:1] * size


class ElementsAttr(Attribute):
    """`dense_resource<name> : type` or `sparse<indices, values> : type`, stored as text."""

    __match_args__ = ("kind", "body", "type")
    kind: str
    body: str
    type: ShapedType

    def __new__(cls, kind: str, body: str, type: Type | str) -> Self:
        type = as_type(type)
        if not isinstance(type, ShapedType):
            raise ValueError(f"'{kind}' needs a shaped type, not '{type}'")
        return cls._compose(f"{kind}<{body}> : ", type, kind=kind, body=body, type=type)


def static_type(type: Type) -> ShapedType:
    """Return `type`, or raise `ValueError` unless it has a static shape."""
    if not isinstance(type, ShapedType) or type.shape is None or None in type.shape:
        raise ValueError(f"an elements literal needs a type of static shape, not '{type}'")
    return type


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


def _unpack(data: bytes, type: Any) -> tuple[Any, ...]:
    if isinstance(type, ComplexType):
        halves = _unpack(data, type.element)
        return tuple(zip(halves[::2], halves[1::2]))
    if type is i1:
        return tuple(-(byte >> bit & 1) for byte in data for bit in range(8))
    step = _byte_size(type) or 1
    patterns = (int.from_bytes(data[at : at + step], "little") for at in range(0, len(data), step))
    if isinstance(type, FloatType):
        return tuple(type.from_bits(bits % (1 << type.width)) for bits in patterns)
    return tuple(wrap(bits, type) for bits in patterns)
