"""`TypeDef` and `AttrDef`: a dialect's own types and attributes, with parameters and a syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping
from copy import copy
from inspect import Parameter, Signature
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform

from .. import hooks
from ..attributes import Attribute, OpaqueAttr, OpaqueType
from ..attributes.base import Interned, compose, reintern
from ..attributes.escaping import dialect_symbol
from ..attributes.types import DECLARED, dialect_name
from ..store.registry import may_replace
from ..text import ParseError, Parser, Printer
from .directives import Directive
from .elements import Element, OpParts, Output
from .errors import DeclarationError
from .fields import REQUIRED, Property
from .format import FormatReader
from .kinds import ANY_ATTRIBUTE, Kind
from .schema import Schema

T = TypeVar("T")

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*\.[A-Za-z_][A-Za-z0-9_.]*")


def parameter(
    kind: Kind[T] = ANY_ATTRIBUTE,  # type: ignore[assignment]
    *,
    key: str | None = None,
    default: object = REQUIRED,
) -> Property[T]:
    """Declare a parameter of a type or an attribute. `key` is its name in a `struct(...)`."""
    return Property(kind, key, default)


class _Text:
    """Stands in for a `Printer`, to make the text that a type or an attribute is interned by."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.write = self.pieces.append

    def newline(self) -> None:
        self.write(" ")

    type = staticmethod(str)

    def attribute(self, attribute: Attribute, elide_type: bool = False) -> str:
        return getattr(attribute, "literal", str(attribute)) if elide_type else str(attribute)

    def symbol(self, name: str) -> str:
        return Printer.symbol(cast("Printer", self), name)


class _Parametric(Interned):
    """What the two kinds of definition share. A subclass inherits its base's name and options."""

    ir_name: ClassVar[str] = ""
    ir_syntax_error: ClassVar[str] = ""
    ir_parameters: ClassVar[Mapping[str, Property[Any]]] = {}
    _sigil: ClassVar[str]
    _format: ClassVar[str | None] = None
    _directives: ClassVar[Mapping[str, Directive]] = {}
    _elements: ClassVar[list[Element] | None] = None

    def __init_subclass__(
        cls,
        name: str = "",
        syntax: str | None = None,
        directives: Mapping[str, Directive] | None = None,
        generated: bool = False,
    ) -> None:
        own = {key: value for key, value in vars(cls).items() if isinstance(value, Property)}
        cls.ir_parameters = {key: copy(each) for key, each in {**cls.ir_parameters, **own}.items()}
        cls.ir_name = name or cls.ir_name
        cls._format = cls._format if syntax is None else syntax
        cls._directives = {**cls._directives, **(directives or {})}
        if not cls.ir_name:
            return
        try:
            cls._define()
        except DeclarationError as error:
            if not generated:
                raise DeclarationError(f"'{cls._sigil}{cls.ir_name}': {error}") from None
            cls.ir_syntax_error = str(error)  # it stays opaque until a subclass completes it

    @classmethod
    def _define(cls) -> None:
        if not _NAME.fullmatch(cls.ir_name):
            raise DeclarationError("its name must be its dialect's, a dot and a word")
        if taken := RESERVED.intersection(cls.ir_parameters):
            raise DeclarationError(f"a parameter cannot be called '{min(taken)}'")
        if cls._format is None and cls.ir_parameters:
            raise DeclarationError("it has parameters, so it needs a syntax")
        schema = Schema(cls.ir_name, cls.ir_parameters, ())
        cls._elements = FormatReader(cls._format or "", schema, cls._directives, False).elements
        cls.ir_syntax_error = ""
        cls.__match_args__ = tuple(cls.ir_parameters)  # type: ignore[attr-defined, misc]
        declared = DECLARED[cls._sigil]
        if may_replace(declared.get(cls.ir_name), cls):
            declared[cls.ir_name] = cls
            reintern(cls._sigil, cls.ir_name, cls._reparse)

    def __new__(cls, *arguments: Any, **named: Any) -> Self:
        parameters: list[Parameter] = []
        kind = Parameter.POSITIONAL_OR_KEYWORD
        for name, field in cls.ir_parameters.items():
            if (
                field.default is REQUIRED
                and parameters
                and parameters[-1].default is not Parameter.empty
            ):
                kind = Parameter.KEYWORD_ONLY  # type: ignore[assignment]
            default = Parameter.empty if field.default is REQUIRED else field.default
            parameters.append(Parameter(name, kind, default=default))
        try:
            given = Signature(parameters).bind(*arguments, **named).arguments
        except TypeError as error:
            raise TypeError(f"{cls.__name__}(): {error}") from None
        stored = {}
        for name, value in given.items():
            field = cls.ir_parameters[name]
            try:
                stored[name] = None if value is None else field.kind.encode(value)
            except (TypeError, ValueError):
                raise ValueError(f"'{name}' must be {field.kind.summary}, not {value!r}") from None
        return cls._from_attributes(stored)

    @classmethod
    def _from_attributes(cls, given: Mapping[str, Attribute | None]) -> Self:
        if cls._elements is None:
            raise TypeError(f"{cls.__name__} has no syntax yet: derive a class that gives it one")
        stored, values = {}, {}
        for name, field in cls.ir_parameters.items():
            found = stored[name] = field.implied if given.get(name) is None else given[name]
            if found is None and field.default is REQUIRED:
                raise ValueError(f"the parameter '{field.key}' is missing")
            if found is not None and not field.kind.accepts(found):
                raise ValueError(f"'{field.key}' must be {field.kind.summary}, not {found}")
            values[name] = field.absent if found is None else field.kind.decode(found)
        cls.verify(**values)
        dialect, _, mnemonic = cls.ir_name.partition(".")
        out, parts = Output(cast("Printer", text := _Text())), OpParts(known=stored)
        for element in cls._elements:
            element.print(out, parts)
        body = mnemonic + "".join(text.pieces)
        values |= {"dialect": dialect, "body": body} | ({"type": None} if cls._sigil == "#" else {})
        return compose(cls, [cls._sigil + dialect_symbol(dialect, body)], values)

    @classmethod
    def verify(cls, **parameters: Any) -> None:
        """Raise `ValueError` if these values of the parameters are not allowed."""

    @classmethod
    def ir_parse(cls, p: Parser, is_bare: bool = False) -> Self:
        """Parse what follows the name, unless the text `is_bare`: only the name."""
        parts, at = OpParts(), p.position
        try:
            for element in () if is_bare else cls._elements or ():
                element.parse(p, parts)
        except RecursionError:
            p.error("the types and attributes of dialects are nested too deeply", at)
        return p.make(at, cls._from_attributes, parts.known)

    @classmethod
    def _reparse(cls, text: str) -> Any:
        try:
            return hooks.parse_type(text) if cls._sigil == "!" else hooks.parse_attribute(text)
        except ParseError:
            return None


RESERVED = frozenset({"body", "dialect", "parts", "short", "type", "verify"})
"""The members that every type or attribute has, and so no parameter can be called."""


@dataclass_transform(eq_default=False, field_specifiers=(parameter,))
class TypeDef(_Parametric, OpaqueType):
    """The base class of a dialect's types. Calling a subclass with its parameters returns a type.

    `name` is `dialect.mnemonic`, and `syntax` is MLIR's `assemblyFormat` for what follows it, with
    literals, `$parameter`, `params`, `struct(...)`, optional groups and `custom<...>`. The type is
    also an `OpaqueType`, with a `dialect` and a `body`.
    """

    _sigil = "!"


@dataclass_transform(eq_default=False, field_specifiers=(parameter,))
class AttrDef(_Parametric, OpaqueAttr):
    """The base class of a dialect's attributes. It is declared and used like a `TypeDef`."""

    _sigil = "#"


class DialectAttr(Kind[Any]):
    """A property that is the attribute called `name`, such as `stablehlo.dot`.

    An op's custom syntax leaves out the `#` and the name. The attribute need not have an `AttrDef`.
    """

    abbreviated = True
    openers = ("<", "#")

    def __init__(self, name: str) -> None:
        self.name = name
        self.dialect, _, self.mnemonic = name.partition(".")
        super().__init__(f"a #{name} attribute")

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, OpaqueAttr) and dialect_name(attribute) == self.name

    def parse(self, p: Parser) -> Attribute:
        definition = DECLARED["#"].get(self.name)
        if definition is not None and not p.peek("#"):
            return cast("Attribute", definition.ir_parse(p))
        if p.peek("<"):
            return OpaqueAttr(self.dialect, self.mnemonic + p.raw_brackets())
        return p.attribute()

    def format(self, p: Printer, attribute: OpaqueAttr) -> str:
        rest = attribute.body.removeprefix(self.mnemonic)
        is_short = attribute.type is None and (
            rest.startswith("<") or isinstance(attribute, AttrDef)
        )
        return (is_short and rest.strip()) or p.attribute(attribute)
