"""The types of RISE. Sizes are plain integers, and data types cannot contain functions."""

from __future__ import annotations

from attrs import field, frozen

from ..ir import register_data
from ..ir.core.scalars import from_numpy


class RiseTypeError(TypeError):
    """A term is ill-typed, or its type cannot be inferred."""


@register_data
class Type:
    """A data type or a function type. It prints as `4.8.f32`, `(f32, <4>f32)` or `f32 -> f32`."""

    __slots__ = ()

    def __repr__(self) -> str:
        match self:
            case Scalar(name):
                return name
            case Index(size):
                return f"idx[{size}]"
            case Array(size, element):
                return f"{size}.{element}"
            case Pair(first, second):
                return f"({first}, {second})"
            case Vector(lanes, element):
                return f"<{lanes}>{element}"
            case Function(Function() as parameter, result):
                return f"({parameter}) -> {result}"
            case Function(parameter, result):
                return f"{parameter} -> {result}"
        return type(self).__name__


@frozen(repr=False)
class Scalar(Type):
    """A scalar type, such as `f32`."""

    name: str


@frozen(repr=False)
class Index(Type):
    """An index into an array of length `size`."""

    size: int = field(converter=from_numpy)

    def __attrs_post_init__(self) -> None:
        check_size(self.size)


@frozen(repr=False)
class Array(Type):
    """`size` elements of one data type."""

    size: int = field(converter=from_numpy)
    element: Type

    def __attrs_post_init__(self) -> None:
        check_size(self.size)
        _check_data(self.element, "an array")


@frozen(repr=False)
class Pair(Type):
    """A pair of two data types."""

    first: Type
    second: Type

    def __attrs_post_init__(self) -> None:
        _check_data(self.first, "a pair")
        _check_data(self.second, "a pair")


@frozen(repr=False)
class Vector(Type):
    """A SIMD vector of `lanes` scalars."""

    lanes: int = field(converter=from_numpy)
    element: Type

    def __attrs_post_init__(self) -> None:
        check_size(self.lanes)
        if not isinstance(self.element, Scalar):
            raise RiseTypeError(f"a vector holds scalars, not {self.element!r}")


@frozen(repr=False)
class Function(Type):
    """A function of one argument. Functions of several arguments are curried."""

    parameter: Type
    result: Type


f32 = Scalar("f32")
"""The type of 32-bit floats."""


def check_size(size: object, least: int = 1) -> None:
    if type(size) is not int or size < least:
        raise RiseTypeError(f"a size must be an int of at least {least}, not {size!r}")


def _check_data(part: object, holder: str) -> None:
    if isinstance(part, Function):
        raise RiseTypeError(f"{holder} cannot hold a function, such as {part}")
    if not isinstance(part, Type):
        raise RiseTypeError(f"{holder} needs a type such as f32, not {part!r}")
