"""The builtin types that have no shape, and the types of other dialects."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeAlias, cast

from ...core.scalars import from_numpy
from .base import Part, Type, as_type, separated
from .escaping import dialect_symbol, mnemonic
from .floats import FORMATS, FloatFormat, Real, fraction

Signedness: TypeAlias = Literal["signless", "signed", "unsigned"]

MAX_WIDTH = (1 << 24) - 1
_PREFIXES = {"signless": "i", "signed": "si", "unsigned": "ui"}


class IntegerType(Type):
    """An integer type: signless `i32`, signed `si8` or unsigned `ui64`."""

    __match_args__ = ("width", "signedness")
    width: int
    signedness: Signedness

    def __new__(cls, width: int, signedness: Signedness = "signless") -> Self:
        width = from_numpy(width)
        if not 0 <= width <= MAX_WIDTH:
            raise ValueError(f"integer bitwidth is limited to {MAX_WIDTH} bits")
        if signedness not in _PREFIXES:
            raise ValueError(f"signedness is one of {', '.join(_PREFIXES)}, not {signedness!r}")
        return cls._intern(f"{_PREFIXES[signedness]}{width:d}", width=width, signedness=signedness)


class IndexType(Type):
    """`index`, the type of sizes and subscripts. Its constants have 64 bits."""

    width = 64
    signedness: Signedness = "signless"

    def __new__(cls) -> Self:
        return cls._intern("index")


class FloatType(Type):
    """A floating-point type, by name: `f32`, `bf16`, `f8E4M3FN` and so on."""

    __match_args__ = ("name",)
    name: str
    width: int
    format: FloatFormat

    def __new__(cls, name: str) -> Self:
        if name not in FORMATS:
            raise ValueError(f"{name!r} is not one of the float types: {', '.join(FORMATS)}")
        return cls._intern(name, name=name, width=FORMATS[name].width, format=FORMATS[name])

    def to_bits(self, value: Real | str) -> int:
        """The bit pattern nearest to a number or to decimal text, with a single rounding."""
        if isinstance(value, str):
            digits = value.lower().partition("e")[0].strip(" +-.0")
            # A `Fraction` cannot represent -0.0, infinity or NaN.
            value = fraction(value) if digits[:1].isdigit() else float(value)
        return self.format.encode(from_numpy(value))

    def from_bits(self, bits: int) -> float:
        """The value of a bit pattern. It is exact except for `f80` and `f128`."""
        return self.format.to_float(from_numpy(bits))

    def round(self, value: Real) -> float:
        """The value of this type that is nearest to `value`."""
        return self.from_bits(self.to_bits(value))


class NoneType(Type):
    """`none`."""

    def __new__(cls) -> Self:
        return cls._intern("none")


class FunctionType(Type):
    """A function's signature, `(i32, i32) -> f32`."""

    __match_args__ = ("inputs", "results")
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def __new__(cls, inputs: Iterable[Type | str], results: Iterable[Type | str]) -> Self:
        input_types, result_types = tuple(map(as_type, inputs)), tuple(map(as_type, results))
        return cls._compose(
            *signature(input_types, result_types), inputs=input_types, results=result_types
        )


def signature(inputs: Iterable[Type], results: tuple[Type, ...]) -> list[Part]:
    """The parts of a function type's text."""
    if len(results) == 1 and not isinstance(results[0], FunctionType):
        return ["(", *separated(inputs), ") -> ", results[0]]
    return ["(", *separated(inputs), ") -> (", *separated(results), ")"]


class ComplexType(Type):
    """A complex number, `complex<f32>`."""

    __match_args__ = ("element",)
    element: Type

    def __new__(cls, element: Type | str) -> Self:
        element = as_type(element)
        if not isinstance(element, IntegerType | FloatType):
            raise ValueError(f"invalid element type for complex: '{element}'")
        return cls._compose("complex<", element, ">", element=element)


class TupleType(Type):
    """A tuple of types, `tuple<i32, f32>`."""

    __match_args__ = ("types",)
    types: tuple[Type, ...]

    def __new__(cls, types: Iterable[Type | str]) -> Self:
        members = tuple(map(as_type, types))
        return cls._compose("tuple<", *separated(members), ">", types=members)


class DialectType(Type):
    """A type that starts with `!`."""


DECLARED: dict[str, dict[str, Any]] = {"!": {}, "#": {}}
"""The classes of dialects' types and attributes, by sigil and then by a name such as `dma.view`."""


def declared(sigil: str, dialect: str, body: str) -> Any:
    """The class for the type or attribute with this text, if a loaded dialect has one."""
    return DECLARED[sigil].get(f"{dialect}.{mnemonic(body)}")


def dialect_name(value: object) -> str | None:
    """The `dialect.mnemonic` of a dialect's type or attribute, or None for any other."""
    if isinstance(dialect := getattr(value, "dialect", None), str):
        return f"{dialect}.{mnemonic(getattr(value, 'body', ''))}"
    return getattr(value, "type_name", None)


class OpaqueType(DialectType):
    """A dialect's type as text: `!llvm.ptr<1>` has the dialect `llvm` and the body `ptr<1>`."""

    __match_args__ = ("dialect", "body")
    dialect: str
    body: str

    def __new__(cls, dialect: str, body: str) -> Self:
        text = f"!{dialect_symbol(dialect, body)}"
        if declared("!", dialect, body):  # the same text must always produce the same object
            return cast("Self", as_type(text))
        return cls._intern(text, dialect=dialect, body=body)


i1, i8, i16, i32, i64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
f16, bf16, f32, f64 = map(FloatType, ("f16", "bf16", "f32", "f64"))
index = IndexType()
"""The type `index`."""
