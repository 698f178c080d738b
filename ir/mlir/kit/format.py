"""Parsing and checking an op's `syntax` string, which is MLIR's `assemblyFormat`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn

from .directives import Custom, Directive, Group, OIList, Struct
from .elements import AttrDict, Element, Literal, Space
from .enums import DialectEnum
from .errors import DeclarationError
from .fields import REQUIRED, Arity, Property, RegionField, ResultField, Span, Typed
from .kinds import UNIT
from .schema import Schema
from .variables import (
    AllOperands,
    FunctionalType,
    Items,
    PropertyValue,
    Regions,
    Text,
    Types,
    Variable,
)

_TOKEN = re.compile(r"`[^`]*`|\"[^\"]*\"|\$\w+|[\w-]+|\S")
_LITERAL = re.compile(r"[A-Za-z_][\w$.]*|->|\.\.\.|[:,=<>(){}\[\]?+*|]")


class FormatReader:
    """Parses `text` into `elements`, or raises a `DeclarationError`."""

    def __init__(
        self, text: str, schema: Schema, directives: Mapping[str, Directive], is_op: bool = True
    ) -> None:
        """Unless `is_op`, the format is of a type or an attribute, whose fields are properties."""
        self.schema, self.is_op = schema, is_op
        self.directives = directives
        self.tokens = ["", *reversed(_TOKEN.findall(text))]
        self.shown: set[str] = set()
        """The fields whose values appear in the format."""
        self.typed: set[str] = set()
        """The fields whose types appear in the format."""
        self.dictionaries = 0
        self.depth = 0
        self.elements = list(self._until(""))
        self.plan = schema.plan(self.typed)
        self._check_complete()

    def _fail(self, message: str) -> NoReturn:
        raise DeclarationError(f"in its syntax, {message}")

    def _accept(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            self._fail(f"expected '{token}' but found '{self.tokens[-1] or 'the end'}'")

    def _until(self, *ends: str) -> Iterator[Element]:
        while self.tokens[-1] not in ends:
            yield self._element()

    def _element(self) -> Element:
        token = self.tokens.pop()
        if len(token) > 1 and token[0] == "`":
            return self._literal(token[1:-1])
        if token.startswith("$"):
            return self._variable(token[1:])
        match token:
            case "attr-dict" | "attr-dict-with-keyword":
                if self.depth:
                    self._fail(f"{token} must not be optional")
                self.dictionaries += 1
                return AttrDict(token != "attr-dict", self.shown, self.schema)
            case "operands" if not self.schema.operands.segments:
                self.shown.update(self.schema.operands.names)
                return AllOperands(self.schema.operands)
            case "regions" | "successors":
                return self._listed(getattr(self.schema, token).names)
            case "params":
                return self._listed(self.schema.fields)
            case "struct":
                return self._struct()
            case "type":
                self._expect("(")
                return self._types(")")
            case "functional-type":
                self._expect("(")
                return FunctionalType(self._types(","), self._types(")"))
            case "qualified":
                self._expect("(")
                inner = self._element()
                self._expect(")")
                return (
                    PropertyValue(inner.field, True, inner.is_optional)
                    if type(inner) is PropertyValue
                    else inner
                )
            case "(":
                return self._group()
            case "oilist":
                return self._oilist()
            case "custom":
                return self._custom()
        self._fail(f"'{token}' is unexpected" if token else "the text ends too early")

    def _listed(self, names: Iterable[str]) -> Element:
        """Fields with commas between them. All but the first are put back, to be read next."""
        if not (words := [word for name in names for word in ("`,`", f"${name}")]):
            return Element()
        self.tokens += reversed(words[1:])
        return self._element()

    def _struct(self) -> Struct:
        self._expect("(")
        values: list[Any] = []
        if self._accept("params"):
            values = [self._variable(name) for name in self.schema.fields]
        while self.tokens[-1] != ")":
            values.append(self._element())
            self._accept(",")
        self._expect(")")
        if self.is_op or not all(isinstance(value, PropertyValue) for value in values):
            self._fail("struct(...) takes the parameters of a type or an attribute")
        return Struct(values)

    def _literal(self, text: str) -> Element:
        if not text and self.tokens[-1].startswith("$"):
            kind = getattr(self._field(self.tokens[-1][1:]), "kind", None)
            if isinstance(kind, DialectEnum) and not kind.brackets:
                return Space(" ")  # in MLIR, such an enum prints a space of its own
        if text in ("", " ", "\n", "\\n"):
            return Space(text.replace("\\n", "\n"))
        if not _LITERAL.fullmatch(text):
            self._fail(f"`{text}` is neither a keyword nor one punctuation mark")
        return Literal(text)

    def _field(self, name: str) -> Any:
        if name not in self.schema.fields:
            self._fail(f"${name} is not one of its fields ({', '.join(self.schema.fields)})")
        return self.schema.fields[name]

    def _variable(self, name: str, bind: bool = True) -> Variable:
        field = self._field(name)
        if isinstance(field, ResultField):
            self._fail(f"a result can only appear as type(${name})")
        if bind and name in self.shown:
            self._fail(f"${name} appears twice")
        if not bind and name not in self.shown:
            self._fail(f"ref(${name}) comes before ${name}")
        self.shown.add(name)
        if isinstance(field, Property):
            if field.kind is UNIT and not self.depth:
                self._fail(f"the unit property ${name} must be in an optional group")
            return PropertyValue(
                field, False, self.schema.is_open and field.default is None and not self.depth
            )
        return Regions(field) if isinstance(field, RegionField) else Items(field)

    def _types(self, close: str, bind: bool = True) -> Types:
        token = self.tokens.pop()
        if token in ("operands", "results"):
            fields = getattr(self.schema, token).fields
            if token == "results" and self.schema.results.segments:
                self._fail("type(results) cannot divide types among several variadic results")
        elif token.startswith("$") and isinstance(self._field(token[1:]), Typed):
            fields = (self._field(token[1:]),)
        else:
            self._fail(f"'{token}' has no type: expected an operand or a result")
        self._expect(close)
        for field in fields:
            if (field.name in self.typed) == bind:
                self._fail(f"type(${field.name}) " + ("appears twice" if bind else "comes later"))
            uncounted = field.arity is not Arity.ONE and field.name not in self.shown
            if uncounted and field.noun == "operand":
                self._fail(f"the {field.arity.value} ${field.name} must come before its type")
            self.typed.add(field.name)
        return Types(fields)

    def _group(self) -> Group:
        self.depth += 1
        then, anchors = [], []
        for element in self._until(")"):
            then.append(element)
            if self._accept("^"):
                anchors.append(element)
        self._expect(")")
        otherwise = []
        if self._accept(":"):
            self._expect("(")
            otherwise = list(self._until(")"))
            self._expect(")")
        self._expect("?")
        self.depth -= 1
        if len(anchors) != 1 or not anchors[0].fields:
            self._fail("an optional group needs exactly one field marked with ^")
        first = next(element for element in then if not isinstance(element, Space))
        if not first.can_peek:
            self._fail("an optional group must start with something that shows it is there")
        self._check_optional(then + otherwise)
        return Group(first, anchors[0], then, otherwise)

    def _oilist(self) -> OIList:
        self._expect("(")
        self.depth += 1
        clauses = [list(self._until("|", ")"))]
        while self._accept("|"):
            clauses.append(list(self._until("|", ")")))
        self._expect(")")
        self.depth -= 1
        for clause in clauses:
            if not clause or not isinstance(clause[0], Literal):
                self._fail("each clause of an oilist must start with a literal")
            self._check_optional(clause)
        return OIList(clauses)

    def _check_optional(self, elements: list[Element]) -> None:
        for field in (field for element in elements for field in element.fields):
            if isinstance(field, Property):
                optional = field.default is not REQUIRED
            else:
                optional = isinstance(field, RegionField) or field.arity is not Arity.ONE
            if not optional:
                self._fail(f"{field} is required, so it cannot be in an optional group")

    def _custom(self) -> Custom:
        self._expect("<")
        name = self.tokens.pop()
        if name not in self.directives:
            self._fail(f"custom<{name}> is not among its `directives`")
        self._expect(">")
        self._expect("(")
        arguments = [self._argument()]
        while self._accept(","):
            arguments.append(self._argument())
        self._expect(")")
        return Custom(self.directives[name], arguments)

    def _argument(self, bind: bool = True) -> tuple[Variable, bool]:
        token = self.tokens.pop()
        if len(token) > 1 and token[0] == '"':
            return Text(token[1:-1]), False
        if token == "ref" and bind:
            self._expect("(")
            argument = self._argument(bind=False)
            self._expect(")")
            return argument
        if token == "type":
            self._expect("(")
            return self._types(")", bind), bind
        if not token.startswith("$"):
            self._fail(f"a custom directive takes $field, type(...) or ref(...), not '{token}'")
        self.depth += 1  # the directive decides how a unit property looks
        variable = self._variable(token[1:], bind)
        self.depth -= 1
        return variable, bind

    def _check_complete(self) -> None:
        if self.dictionaries != self.is_op:
            self._fail(
                "attr-dict must appear exactly once" if self.is_op else "attr-dict is for ops"
            )
        typed = self.typed | {step.target for step in self.plan}
        for name, field in self.schema.fields.items():
            placed = name in self.shown or isinstance(field, ResultField)
            if not placed and (isinstance(field, Span) or not self.is_op):
                self._fail(f"{field} is missing: add ${name}")
            if isinstance(field, Typed) and name not in typed:
                self._fail(f"nothing gives the type of {field}: add type(${name}) or a relation")
