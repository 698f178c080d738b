"""Property kinds: how a property is stored as an attribute, read in Python, and printed."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from ...core.scalars import from_numpy
from ..attributes import Attribute, DenseArrayAttr, FunctionType, Type, as_type, f64, i1, i32, i64
from ..attributes.containers import ArrayAttr, DictionaryAttr, as_attribute
from ..attributes.regexes import regex
from ..attributes.scalars import (
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
)
from ..text import Parser, Printer

T = TypeVar("T")

_NUMBER = regex(r"-?[0-9]|(?:true|false)\b")
_ATTRIBUTE = regex(
    rf'{_NUMBER.pattern}|["#@!\[(]|(?:unit|index|none|[su]?i[0-9]+|[bt]?f[0-9]\w*)\b|[a-z_]+<'
)


class Kind(Generic[T]):
    """A kind of property, whose Python value is a `T`. By default that is the attribute itself."""

    absent: Any = None
    """The Python value of an optional property that the op lacks."""
    elided: Attribute | None = None
    """An attribute that means the same as `absent`, so that `attr-dict` does not print it."""
    openers: tuple[str, ...] = ()
    """The tokens that its text can start with. It needs these to start an optional group."""
    starts: re.Pattern[str] | None = None
    """Instead of `openers`, a pattern that the start of its text matches."""
    abbreviated = False
    """Whether its text omits the dialect prefix, unless the format says `qualified`."""
    by_equality = False
    """Whether equal Python values always encode alike. Floats do not: 0.0 equals -0.0."""

    def __init__(self, summary: str, accepts: Callable[[Any], bool] | None = None) -> None:
        """`summary` completes "must be ...". `accepts` tests an attribute; by default all pass."""
        self.summary = summary
        self._accepts = accepts

    def accepts(self, attribute: Attribute) -> bool:
        return self._accepts is None or self._accepts(attribute)

    def encode(self, value: Any) -> Attribute | None:
        """Convert a builder's argument to an attribute. Raises `TypeError` or `ValueError`."""
        return value if isinstance(value, Attribute) else self.from_python(from_numpy(value))

    def from_python(self, value: Any) -> Attribute | None:
        """Convert a Python value to an attribute, or to None to omit the property."""
        return as_attribute(value)

    def decode(self, attribute: Any) -> T:
        """Convert an accepted attribute to its Python value."""
        found: T = attribute
        return found

    def canonical(self, attribute: Attribute) -> Attribute:
        """The canonical form of an attribute that can be written in several ways."""
        return attribute

    def is_next(self, p: Parser) -> bool:
        """Whether its text comes next."""
        return bool(self.starts and self.starts.match(p.text, p.position)) or any(
            map(p.peek, self.openers)
        )

    def parse(self, p: Parser) -> Attribute:
        """Parse the property where an op's custom syntax has it."""
        return p.attribute()

    def format(self, p: Printer, attribute: Any) -> str:
        """The property's text in an op's custom syntax."""
        return p.attribute(attribute)


class _Unit(Kind[bool]):
    """A flag with no text of its own: the enclosing optional group shows that it is set."""

    absent = False
    by_equality = True

    def from_python(self, value: Any) -> Attribute | None:
        if not isinstance(value, bool):
            raise TypeError(value)
        return UnitAttr() if value else None

    def decode(self, attribute: Any) -> bool:
        return True

    def parse(self, p: Parser) -> Attribute:
        return UnitAttr()

    def format(self, p: Printer, attribute: Any) -> str:
        return ""


class Integer(Kind[int]):
    """An integer property of a fixed type, which the custom syntax omits."""

    by_equality = True
    starts = _NUMBER

    def __init__(self, type_: Type | str = i64) -> None:
        self.type = as_type(type_)
        super().__init__(
            f"an integer of type {self.type}",
            lambda found: isinstance(found, IntegerAttr) and found.type is self.type,
        )

    def from_python(self, value: Any) -> Attribute:
        attribute = IntegerAttr(value, self.type)
        if value not in (attribute.value, attribute.unsigned):
            raise ValueError(value)
        return attribute

    def decode(self, attribute: IntegerAttr) -> int:
        return bool(attribute.value) if self.type is i1 else attribute.value

    def parse(self, p: Parser) -> Attribute:
        return p.attribute(self.type)

    def format(self, p: Printer, attribute: IntegerAttr) -> str:
        return attribute.literal


class Float(Kind[float]):
    """A float property of a fixed type, which the custom syntax omits."""

    starts = _NUMBER

    def __init__(self, type_: Type | str = f64) -> None:
        self.type = as_type(type_)
        super().__init__(
            f"a float of type {self.type}",
            lambda found: isinstance(found, FloatAttr) and found.type is self.type,
        )

    def from_python(self, value: Any) -> Attribute:
        return FloatAttr(value, self.type)

    def decode(self, attribute: FloatAttr) -> float:
        return attribute.value

    def parse(self, p: Parser) -> Attribute:
        return p.attribute(self.type)

    def format(self, p: Printer, attribute: FloatAttr) -> str:
        return attribute.literal


class AttributeOf(Kind[T]):
    """A property that is an attribute of the class `cls`, and reads as that attribute."""

    starts = _ATTRIBUTE

    def __init__(self, cls: type[T]) -> None:
        self.openers = ("{",) if cls is DictionaryAttr else ()
        summary = "an attribute" if cls is Attribute else f"an attribute of class {cls.__name__}"
        super().__init__(summary, lambda found: isinstance(found, cls))


class ArrayOf(Kind[tuple[T, ...]]):
    """A property that is an array of one kind, `[a, b]`. It reads as a tuple of their values."""

    openers: tuple[str, ...] = ("[", "#")

    def __init__(self, element: Kind[T]) -> None:
        self.element = element
        super().__init__(
            f"an array whose elements are each {element.summary}",
            lambda found: isinstance(found, ArrayAttr) and all(map(element.accepts, found)),
        )

    def from_python(self, value: Iterable[Any]) -> Attribute:
        if isinstance(value, str):
            raise TypeError(value)
        return ArrayAttr([self.element.encode(each) for each in value])

    def decode(self, attribute: ArrayAttr) -> tuple[T, ...]:
        return tuple(map(self.element.decode, attribute))

    def canonical(self, attribute: Attribute) -> Attribute:
        if not isinstance(attribute, ArrayAttr):
            return attribute
        return ArrayAttr([self.element.canonical(each) for each in attribute])


class ListOf(ArrayOf[T]):
    """Like `ArrayOf`, but its text has no brackets, and each element is in its own syntax."""

    def is_next(self, p: Parser) -> bool:
        return self.element.is_next(p)

    def parse(self, p: Parser) -> Attribute:
        is_empty = any(map(p.peek, ")]>"))
        return ArrayAttr([] if is_empty else p.separated(lambda: self.element.parse(p)))

    def format(self, p: Printer, attribute: ArrayAttr) -> str:
        return ", ".join(self.element.format(p, each) for each in attribute)


class _String(Kind[str]):
    by_equality = True
    openers: tuple[str, ...] = ('"',)

    def decode(self, attribute: StringAttr) -> str:
        return attribute.value

    def parse(self, p: Parser) -> Attribute:
        return StringAttr(p.string())


class _SymbolName(_String):
    openers = ("@",)

    def parse(self, p: Parser) -> Attribute:
        return StringAttr(p.symbol())

    def format(self, p: Printer, attribute: StringAttr) -> str:
        return p.symbol(attribute.value)


class _SymbolRef(Kind[str]):
    by_equality = True
    openers = ("@",)

    def from_python(self, value: Any) -> Attribute:
        return SymbolRefAttr(value)

    def decode(self, attribute: SymbolRefAttr) -> str:
        return attribute.root


class TypeOf(Kind[T]):
    """A property that is a type of the class `cls`."""

    starts = _ATTRIBUTE

    def __init__(self, cls: type[T], summary: str) -> None:
        super().__init__(
            summary, lambda found: isinstance(found, TypeAttr) and isinstance(found.type, cls)
        )

    def from_python(self, value: Any) -> Attribute:
        return TypeAttr(value)

    def decode(self, attribute: Any) -> T:
        found: T = attribute.type
        return found


class DenseArray(Kind[tuple[Any, ...]]):
    """A property stored as `array<i64: 1, 2>`, and printed as `[1, 2]`."""

    openers = ("[", "array")

    def __init__(self, element: Type | str) -> None:
        self.element = as_type(element)
        super().__init__(
            f"an array of {element}",
            lambda found: isinstance(found, DenseArrayAttr) and found.element is self.element,
        )

    def from_python(self, value: Iterable[Any]) -> Attribute:
        return DenseArrayAttr(self.element, value)

    def decode(self, attribute: DenseArrayAttr) -> tuple[Any, ...]:
        return attribute.values

    def parse(self, p: Parser) -> Attribute:
        if not p.peek("[") and (p.peek("array") or p.peek("#")):
            return p.attribute()
        at, is_plain = p.position, self.element in (i32, i64)
        values = p.separated(p.integer if is_plain else lambda: self._number(p), "[", "]")
        return p.make(at, self.from_python, values)

    def _number(self, p: Parser) -> Any:
        found = p.attribute(self.element)
        return found.value if isinstance(found, IntegerAttr | FloatAttr) else p.expected("a number")

    def format(self, p: Printer, attribute: DenseArrayAttr) -> str:
        return f"[{str(attribute).partition(': ')[2][:-1]}]"


def _is_string(found: Attribute) -> bool:
    return isinstance(found, StringAttr) and found.type is None


def _is_typed(found: Attribute) -> bool:
    return not isinstance(found, TypeAttr) and getattr(found, "type", None) is not None


ANY_ATTRIBUTE: Kind[Attribute] = AttributeOf(Attribute)
"""A property that may be any attribute, and reads as that attribute."""
TYPED_ATTRIBUTE: Kind[Attribute] = Kind("an attribute that has a type", _is_typed)
DICTIONARIES: Kind[ArrayAttr] = Kind(
    "an array of dictionaries",
    lambda found: (
        isinstance(found, ArrayAttr) and all(isinstance(each, DictionaryAttr) for each in found)
    ),
)
UNIT: Kind[bool] = _Unit("True or False", lambda found: isinstance(found, UnitAttr))
"""A boolean property, stored as `unit` if true and omitted if false."""
STRING: Kind[str] = _String("a string", _is_string)
"""A string property."""
SYMBOL_NAME: Kind[str] = _SymbolName("a string", _is_string)
"""A string property that defines a symbol, printed as `@name`."""
SYMBOL_REF: Kind[str] = _SymbolRef(
    "the name of a symbol", lambda found: isinstance(found, SymbolRefAttr) and not found.nested
)
"""A property that refers to a symbol, `@name`. Its Python value is the name."""
FUNCTION_TYPE = TypeOf(FunctionType, "a function type")
ANY_TYPE_ATTRIBUTE = TypeOf(Type, "a type")
"""A property that may be any type."""
BOOL_ARRAY = DenseArray(i1)
"""A property that is a tuple of booleans, printed as `[true, false]`."""
I32_ARRAY = DenseArray(i32)
"""A property that is a tuple of 32-bit integers, printed as `[1, 2]`."""
I64_ARRAY = DenseArray(i64)
"""A property that is a tuple of 64-bit integers, printed as `[1, 2]`."""
