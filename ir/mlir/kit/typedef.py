"""The shaped types that dialects declare for themselves."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import ClassVar, Self

from ..attributes.base import Attribute, Type, _lock, as_type
from ..attributes.shaped import ShapedType, _dimensions, _element, _shape
from ..attributes.types import DECLARED, ComplexType, DialectType
from ..text import ParseError, Parser
from .errors import DeclarationError

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*\.[A-Za-z][A-Za-z0-9_.]*")


class ShapedTypeDef(ShapedType, DialectType):
    """`class View(ShapedTypeDef, name="dma.view")` declares `!dma.view<?x4096xi8>`.

    To allow fewer shapes or elements, raise `ValueError` from a `__new__` of your own. For another
    syntax, override `parse` too, and end that `__new__` in `spelt`.
    """

    type_name: ClassVar[str] = ""
    parse: ClassVar[Callable[[Parser], Type] | None] = None
    """A class method that reads what is between the brackets, if not a shape and an element."""

    def __init_subclass__(cls, name: str = "") -> None:
        cls.type_name = name
        if not name:
            return
        if not _NAME.fullmatch(name):
            raise DeclarationError(f"'{name}': a type's name is its dialect's, a dot and a word")
        with _lock:
            DECLARED[name] = cls
            _adopt(name)

    def __new__(cls, shape: Iterable[int | None] | None, element: Type | str) -> Self:
        shape, element = _shape(shape), _element(f"!{cls.type_name}", element, ComplexType)
        return cls.spelt(_dimensions(shape), element, shape=shape, element=element)

    def with_shape(self, shape: Iterable[int | None] | None) -> Self:
        return type(self)(shape, self.element)

    @classmethod
    def spelt(cls, *parts: str | Type | Attribute, **fields: object) -> Self:
        """The one type with these `parts` between its brackets. It has `fields` as attributes."""
        if not cls.type_name:
            raise TypeError(f"{cls.__name__} has no name: derive a class with name='dialect.type'")
        return cls._compose(f"!{cls.type_name}<", *parts, ">", **fields)


def _adopt(name: str) -> None:
    """Read again each type of this name that was made before it was declared.

    One that keeps its text keeps its identity, so that whatever holds it is right too. One that is
    now invalid, or spelt differently, is forgotten along with whatever holds it.
    """
    earlier = [text for text in list(Type._table) if text.partition("<")[0] == f"!{name}"]
    for text in sorted(earlier, key=len):  # what is held comes before what holds it
        old = Type._table.pop(text, None)
        if old is None:
            continue
        try:
            new = as_type(text)
        except ParseError:
            new = None
        if new is not None and str(new) == text:
            object.__setattr__(old, "__class__", type(new))
            object.__setattr__(old, "__dict__", dict(vars(new)))
            Type._table[text] = old
        else:
            _forget_holders(text)


def _forget_holders(text: str) -> None:
    mention = re.compile(rf"{re.escape(text)}(?![\w$.<])")
    for table in Type._table, Attribute._table:
        for key in filter(mention.search, list(table)):
            table.pop(key, None)
