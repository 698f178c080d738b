"""Declaring a dialect's own shaped types."""

from collections.abc import Callable, Iterable
from typing import ClassVar, Self

from ..attributes.base import Attribute, Type, as_type, compose, reintern
from ..attributes.regexes import regex
from ..attributes.shaped import ShapedType, checked_element, checked_shape, format_dimensions
from ..attributes.types import DECLARED, ComplexType, DialectType
from ..store.registry import may_replace
from ..text import ParseError, Parser
from .errors import DeclarationError

_NAME = regex(r"[A-Za-z_][A-Za-z0-9_$]*\.[A-Za-z][A-Za-z0-9_.]*")


class ShapedTypeDef(ShapedType, DialectType):
    """The base class of a dialect's shaped types.

    `class View(ShapedTypeDef, name="dma.view")` declares `!dma.view<?x4096xi8>`. To restrict shapes
    or elements, write a `__new__` that raises `ValueError`. For another syntax, also define
    `parse`, and return `cls.spelt(...)` from that `__new__`.
    """

    type_name: ClassVar[str] = ""
    parse: ClassVar[Callable[[Parser], Type] | None] = None
    """An optional class method that parses the text between the angle brackets."""

    def __init_subclass__(cls, name: str = "") -> None:
        cls.type_name = name
        if not name:
            return
        if not _NAME.fullmatch(name):
            raise DeclarationError(f"'{name}': a type's name is its dialect's, a dot and a word")
        if may_replace(DECLARED["!"].get(name), cls):
            DECLARED["!"][name] = cls
            reintern("!", name, _reparse)

    def __new__(cls, shape: Iterable[int | None] | None, element: Type | str) -> Self:
        shape = checked_shape(shape)
        element = checked_element(f"!{cls.type_name}", element, ComplexType)
        return cls.spelt(format_dimensions(shape), element, shape=shape, element=element)

    def with_shape(self, shape: Iterable[int | None] | None) -> Self:
        return type(self)(shape, self.element)

    @classmethod
    def spelt(cls, *parts: str | Type | Attribute, **fields: object) -> Self:
        """The interned type with `parts` between its brackets and `fields` as its attributes."""
        if not cls.type_name:
            raise TypeError(f"{cls.__name__} has no name: derive a class with name='dialect.type'")
        return compose(cls, (f"!{cls.type_name}<", *parts, ">"), fields)


def _reparse(text: str) -> Type | None:
    try:
        return as_type(text)
    except ParseError:
        return None
