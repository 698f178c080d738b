"""Attributes with a single value: a number, a string, a type, a symbol or a dialect's text."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Self, cast

from ...core.scalars import from_numpy
from .. import hooks
from .base import Attribute, Part, Type, as_type
from .escaping import bare_or_quoted, dialect_symbol, from_bytes, quote, to_bytes
from .floats import Real
from .locations import Location
from .types import FloatType, IndexType, IntegerType, NoneType, declared, f64, i1, i64


def wrap(value: int, type: IntegerType | IndexType) -> int:
    """Truncate `value` to the type's width. The result is signed unless the type is unsigned."""
    width = type.width
    if type.signedness == "unsigned":
        return value if value >= 0 and value.bit_length() <= width else value % (1 << width)
    if value.bit_length() < width:
        return value
    half = 1 << width >> 1
    return (value + half) % (1 << width) - half


def integer_literal(value: int, type: Type) -> str:
    if type is i1:
        return "true" if value else "false"
    # Decimal conversion is quadratic, and Python refuses it for very long numbers.
    return str(value) if value.bit_length() <= 2048 else hex(value)


class IntegerAttr(Attribute):
    """An integer, `42 : i32`, wrapped to the type's width. Signless is signed: `true` is -1."""

    __match_args__ = ("value", "type")
    value: int
    type: IntegerType | IndexType

    def __new__(cls, value: int, type: Type | str = i64) -> Self:
        type = as_type(type)
        if not isinstance(type, IntegerType | IndexType):
            raise ValueError(f"an integer attribute cannot have the type '{type}'")
        value = wrap(int(operator.index(from_numpy(value))), type)
        literal = integer_literal(value, type)
        return cls._intern(literal if type is i1 else f"{literal} : {type}", value=value, type=type)

    @property
    def unsigned(self) -> int:
        """The same bits as an unsigned number."""
        return self.value if self.value >= 0 else self.value + (1 << self.type.width)

    @property
    def literal(self) -> str:
        """The text without the type."""
        return integer_literal(self.value, self.type)

    @property
    def short(self) -> Part:
        return self.literal if self.type is i64 else self


class FloatAttr(Attribute):
    """A float, `1.5 : f32`, rounded to the type. Two are equal when their bits are."""

    __match_args__ = ("value", "type")
    bits: int
    type: FloatType
    literal: str
    """The text without the type."""

    def __new__(cls, value: Real | str, type: Type | str = f64) -> Self:
        return cls.from_bits(_float_type(type).to_bits(value), type)

    @classmethod
    def from_bits(cls, bits: int, type: Type | str) -> Self:
        """Create one from a bit pattern of `type`."""
        type, bits = _float_type(type), from_numpy(bits)
        if bits >> type.width:
            raise ValueError(f"the bit pattern is out of range for '{type}'")
        literal = type.format.literal(bits)
        return cls._intern(f"{literal} : {type}", bits=bits, type=type, literal=literal)

    @property
    def value(self) -> float:
        """The number as a Python float."""
        return self.type.from_bits(self.bits)

    @property
    def short(self) -> Part:
        return self.literal if self.type is f64 and "." in self.literal else self


def _float_type(type: Type | str) -> FloatType:
    type = as_type(type)
    if not isinstance(type, FloatType):
        raise ValueError(f"a float attribute cannot have the type '{type}'")
    return type


class StringAttr(Attribute):
    """A string, `"text"`. `data` is its bytes. In `value`, non-UTF-8 bytes are surrogates."""

    __match_args__ = ("value", "type")
    value: str
    type: Type | None

    def __new__(cls, value: str | bytes, type: Type | str | None = None) -> Self:
        value = from_bytes(to_bytes(value) if isinstance(value, str) else value)
        if type is None or isinstance(type := as_type(type), NoneType):
            return cls._intern(quote(value), value=value, type=None)
        return cls._compose(quote(value), " : ", type, value=value, type=type)

    @property
    def data(self) -> bytes:
        """The bytes of the string, which need not be valid UTF-8."""
        return to_bytes(self.value)


class UnitAttr(Attribute):
    """`unit`: an attribute without a value, whose presence is a flag."""

    def __new__(cls) -> Self:
        return cls._intern("unit")


class TypeAttr(Attribute):
    """A type used as an attribute."""

    __match_args__ = ("type",)
    type: Type

    def __new__(cls, type: Type | str) -> Self:
        type = as_type(type)
        return cls._compose(type, type=type)


class SymbolRefAttr(Attribute):
    """A reference to a symbol: `@root`, or `@root::@nested::@names`."""

    __match_args__ = ("root", "nested")
    root: str
    nested: tuple[str, ...]

    def __new__(cls, root: str, nested: Iterable[str] = ()) -> Self:
        nested = (nested,) if isinstance(nested, str) else tuple(nested)
        text = "::".join(f"@{bare_or_quoted(name)}" for name in (root, *nested))
        return cls._intern(text, root=root, nested=nested)

    @property
    def leaf(self) -> str:
        """The last name of the reference."""
        return self.nested[-1] if self.nested else self.root


class LocationAttr(Attribute):
    """A location used as an attribute."""

    __match_args__ = ("location",)
    location: Location

    def __new__(cls, location: Location) -> Self:
        return cls._compose("loc(", location.bare, ")", location=location)


class DistinctAttr(Attribute):
    """`distinct[0]<"x">`: an attribute that differs from those with another number."""

    __match_args__ = ("number", "referenced")
    number: int
    referenced: Attribute

    def __new__(cls, number: int, referenced: Attribute) -> Self:
        shown = "" if isinstance(referenced, UnitAttr) else referenced
        return cls._compose(
            f"distinct[{number}]<", shown, ">", number=number, referenced=referenced
        )


class OpaqueAttr(Attribute):
    """A dialect's attribute as text: `#arith.overflow<nsw>` has the body `overflow<nsw>`."""

    __match_args__ = ("dialect", "body", "type")
    dialect: str
    body: str
    type: Type | None

    def __new__(cls, dialect: str, body: str, type: Type | str | None = None) -> Self:
        type = None if type is None else as_type(type)
        suffix = () if type is None else (" : ", type)
        text = f"#{dialect_symbol(dialect, body)}"
        if type is None and declared("#", dialect, body):  # one text must always be one object
            return cast("Self", hooks.parse_attribute(text))
        return cls._compose(text, *suffix, dialect=dialect, body=body, type=type)
