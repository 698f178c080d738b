"""The grammar of types, attributes and locations, which nest in each other to any depth.

Rules that parse nested items are `Task`s, so they do not use Python's stack. The rules in the
tables start just after their keyword.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ...core.plugins import load_dialect
from ...core.trampoline import Task
from .. import attributes as ir
from ..attributes import Attribute, Location, Type
from ..attributes.dense import static_type
from ..attributes.escaping import IDENTIFIER, bare_or_quoted
from ..attributes.floats import FORMATS
from ..attributes.types import Signedness, declared
from ..store.registry import COMPLETE_DIALECTS
from . import numbers
from .errors import MAX_NESTING, clipped
from .reader import Reader

if TYPE_CHECKING:
    from ..kit.typedef import ShapedTypeDef

T = TypeVar("T")

_INTEGER_TYPE = re.compile(r"([su]?)i([0-9]+)")
_SIGNEDNESS: dict[str, Signedness] = {"": "signless", "s": "signed", "u": "unsigned"}
_SIZE = re.compile(r"[0-9]+|\?")
_TIMES = re.compile("x")

BUILT_IN: dict[str, Callable[[Any], Attribute | Type]] = {}
"""The built-in dialects' types and attributes, by names such as `#arith.overflow`. Each entry
parses what follows the name."""


def _nested(reader: Reader, rule: Task[T]) -> Task[T]:
    """Run a rule one nesting level deeper."""
    reader.descend()
    found = yield from rule
    reader.ascend()
    return found


def _part(reader: Reader, rule: Callable[[Reader], Task[T]]) -> Task[T]:
    """Parse one nested item. This is the only place where the grammar recurses."""
    found: T = yield rule(reader)
    return reader.held(found)


def _parts(reader: Reader, rule: Callable[[Reader], Task[T]], close: str) -> Task[list[T]]:
    found = []
    for _ in reader.items(close):
        found.append((yield from _part(reader, rule)))
    return found


def _built_in(reader: Reader, sigil: str, dialect: str, body: str, at: int) -> Attribute | Type:
    """Parse again, strictly, the type or attribute that was just skipped from `at`."""
    if (sigil, dialect, body) not in reader.built_in:
        end = reader.position
        reader.position = at + 1 + len(dialect)
        wrapped = not reader.accept(".") and reader.accept("<")
        name = reader.keyword()
        if f"{sigil}{dialect}.{name}" not in BUILT_IN:
            noun = "type" if sigil == "!" else "attribute"
            reader.error(f"unknown {noun} {clipped(name)} in dialect '{dialect}'", at)
        reader.built_in[sigil, dialect, body] = BUILT_IN[f"{sigil}{dialect}.{name}"](reader)
        if wrapped:
            reader.expect(">")
        if reader.position != end:
            reader.error(f"this is not a valid '{sigil}{dialect}.{name}'", at)
    return reader.built_in[sigil, dialect, body]


# Types


def type_(reader: Reader, what: str = "a type") -> Task[Type]:
    at = reader.position
    if reader.peek("!"):
        return (yield from _dialect_type(reader))
    if reader.accept("("):
        return (yield from _nested(reader, _function(reader)))
    word = reader.optional_keyword() or ""
    if integer := _INTEGER_TYPE.fullmatch(word):
        width = reader.to_integer(integer[2], at)
        return reader.make(at, ir.IntegerType, width, _SIGNEDNESS[integer[1]])
    if word in FORMATS:
        return ir.FloatType(word)
    if word in ("index", "none"):
        return ir.index if word == "index" else ir.NoneType()
    if word not in _CONTAINERS:
        reader.position = at
        reader.expected(what)
    constructor, rule = _CONTAINERS[word]
    reader.expect("<")
    arguments = yield from _nested(reader, rule(reader))
    return reader.make(at, constructor, *arguments)


def _dialect_type(reader: Reader) -> Task[Type]:
    """Parse an alias, a type that a dialect declares, or an opaque type."""
    at = reader.position
    found: Any = reader.alias_or_opaque()
    if isinstance(found, Type):
        return found
    dialect, body = found
    load_dialect(dialect)
    definition = declared("!", dialect, body.strip())
    if definition is None and dialect in COMPLETE_DIALECTS:
        return cast("Type", _built_in(reader, "!", dialect, body, at))
    if definition is None:
        return ir.OpaqueType(dialect, body)
    parsed: Type = yield from _reparse_body(reader, definition, dialect, at)
    return parsed


def _dialect_attribute(reader: Reader, type: Type | None) -> Task[Attribute]:
    """Parse an alias, an attribute that a dialect declares, or an opaque attribute."""
    at = reader.position
    found: Any = reader.alias_or_opaque()
    if isinstance(found, Attribute):
        return found
    dialect, body = found
    load_dialect(dialect)
    definition = declared("#", dialect, body.strip())
    if definition is None and dialect in COMPLETE_DIALECTS:
        found = _built_in(reader, "#", dialect, body, at)
        yield from _type_suffix(reader)  # MLIR allows one, and ignores it
        return cast("Attribute", found)
    if definition:
        found = yield from _reparse_body(reader, definition, dialect, at)
        # An attribute with a `type` parameter may repeat it.
        if (type := (yield from _type_suffix(reader))) in (None, getattr(found, "type_", None)):
            return cast("Attribute", found)
    return ir.OpaqueAttr(dialect, body, (yield from _type_suffix(reader)) or type)


def _reparse_body(reader: Reader, definition: Any, dialect: str, at: int) -> Task[Any]:
    """Go back and parse by a definition, in text like `!dma.view<...>`, or `!dma<view<...>>`."""
    end = reader.position
    reader.move_to(at + 1 + len(dialect))
    wrapped = not reader.accept(".") and reader.accept("<")
    reader.keyword()
    if not hasattr(definition, "ir_parse"):
        reader.expect("<")
        parsed = yield from _nested(reader, _declared(reader, definition, at))
    else:
        reader.descend()
        parsed = definition.ir_parse(reader, is_bare=reader.position == end)
        reader.ascend()
    if wrapped:
        reader.expect(">")
    if reader.position != end:
        reader.expected(f"the end of {clipped(parsed)}")
    return parsed


def _declared(reader: Reader, definition: type[ShapedTypeDef], at: int) -> Task[Type]:
    parsed: Type
    if definition.parse is None:
        parsed = reader.make(at, definition, *(yield from _shaped(reader, 0)))
    else:
        parsed = reader.make(at, definition.parse, reader)
        reader.expect(">")
    return parsed


def _function(reader: Reader) -> Task[Type]:
    inputs = yield from _parts(reader, type_, ")")
    reader.expect("->")
    if reader.accept("("):
        return ir.FunctionType(inputs, (yield from _parts(reader, type_, ")")))
    return ir.FunctionType(inputs, [(yield from _part(reader, type_))])


def _expect_x(reader: Reader) -> None:
    if not reader.match(_TIMES):
        reader.expected("'x' in a list of dimensions")


def _dimensions(reader: Reader, vector: bool = False) -> tuple[list[int | None], list[bool]]:
    """Parse a shape. Returns the sizes, and which of them are scalable."""
    sizes: list[int | None] = []
    scalable: list[bool] = []
    while len(sizes) <= MAX_NESTING:
        scales = vector and reader.accept("[")
        size = reader.match(_SIZE)
        if size is None:
            return reader.expected("a size") if scales else (sizes, scalable)
        sizes.append(None if size[0] == "?" else reader.to_integer(size[0], size.start()))
        scalable.append(scales)
        if scales:
            reader.expect("]")
        _expect_x(reader)
    reader.error(f"a shape may have only {MAX_NESTING:,} dimensions")


def _shaped(reader: Reader, most: int) -> Task[list[Any]]:
    """Parse a shape, an element type and up to `most` attributes."""
    if reader.accept("*"):
        _expect_x(reader)
        shape = None
    else:
        shape, _ = _dimensions(reader)
    found: list[Any] = [shape, (yield from _part(reader, type_))]
    while len(found) < 2 + most and reader.accept(","):
        found.append((yield from _part(reader, attribute)))
    reader.expect(">")
    return found


def _memref(reader: Reader) -> Task[list[Any]]:
    found = yield from _shaped(reader, 2)
    if len(found) == 3 and not isinstance(found[2], ir.AffineMapAttr | ir.StridedLayoutAttr):
        found.insert(2, None)  # the one attribute is a memory space, not a layout
    return found


def _vector(reader: Reader) -> Task[list[Any]]:
    sizes, scalable = _dimensions(reader, vector=True)
    return [sizes, *(yield from _element(reader)), scalable]


def _element(reader: Reader) -> Task[list[Any]]:
    element = yield from _part(reader, type_)
    reader.expect(">")
    return [element]


def _tuple(reader: Reader) -> Task[list[Any]]:
    return [(yield from _parts(reader, type_, ">"))]


_CONTAINERS: dict[str, tuple[Callable[..., Type], Callable[[Reader], Task[list[Any]]]]] = {
    "tensor": (ir.TensorType, lambda reader: _shaped(reader, 1)),
    "memref": (ir.MemRefType, _memref),
    "vector": (ir.VectorType, _vector),
    "complex": (ir.ComplexType, _element),
    "tuple": (ir.TupleType, _tuple),
}


# Attributes


def attribute(reader: Reader, type: Type | None = None) -> Task[Attribute]:
    """Parse an attribute. If `type` is given, a literal has no `: type` suffix."""
    if token := numbers.optional_number(reader):
        if token.text in ("true", "false"):
            return numbers.typed_number(reader, token, ir.i1)
        type = (
            type or (yield from _type_suffix(reader)) or (ir.f64 if "." in token.text else ir.i64)
        )
        return numbers.typed_number(reader, token, type)
    if reader.peek('"'):
        return ir.StringAttr(reader.string(), type or (yield from _type_suffix(reader)))
    if reader.peek("#"):
        return (yield from _dialect_attribute(reader, type))
    if reader.peek("@"):
        names = [reader.symbol()]
        while reader.accept("::"):
            names.append(reader.symbol())
        return ir.SymbolRefAttr(names[0], names[1:])
    if reader.accept("["):
        return ir.ArrayAttr((yield from _nested(reader, _parts(reader, attribute, "]"))))
    if reader.accept("{"):
        return ir.DictionaryAttr((yield from _nested(reader, entries(reader))))
    word = IDENTIFIER.match(reader.text, reader.position)
    if word and word[0] in _SIMPLE:
        return _SIMPLE[reader.keyword()](reader)
    if word and word[0] in _COMPOUND:
        return (yield from _COMPOUND[reader.keyword()](reader, type))
    return ir.TypeAttr((yield from type_(reader, "an attribute")))


def _type_suffix(reader: Reader) -> Task[Type | None]:
    return (yield from _part(reader, type_)) if reader.accept(":") else None


def _required_suffix(reader: Reader) -> Task[Type]:
    return (yield from _type_suffix(reader)) or reader.expected("':' and a type")


def entries(reader: Reader) -> Task[dict[str, Attribute]]:
    """Parse a dictionary's entries, starting just after its `{`."""
    found: dict[str, Attribute] = {}
    for _ in reader.items("}"):
        at, key = reader.position, reader.name("an attribute's name")
        if not key:
            reader.error("an attribute's name cannot be empty", at)
        if key in found:
            reader.error(f"duplicate key {clipped(key)} in dictionary attribute", at)
        found[key] = (yield from _part(reader, attribute)) if reader.accept("=") else ir.UnitAttr()
    return found


def _dense(reader: Reader, type: Type | None) -> Task[Attribute]:
    reader.expect("<")
    start = reader.position
    if (long := numbers.skip_long_body(reader)) is not None:
        shaped = type or (yield from _required_suffix(reader))
        if found := numbers.long_dense(reader, long, shaped, start):
            return found
        reader.position = start
    empty = numbers.Elements([], None, reader.position)
    body = empty if reader.peek(">") else numbers.elements(reader)
    reader.expect(">")
    return numbers.dense(reader, body, type or (yield from _required_suffix(reader)))


def _sparse(reader: Reader, type: Type | None) -> Task[Attribute]:
    reader.expect("<")
    start, literals = reader.position, None
    if not reader.peek(">"):
        indices = numbers.elements(reader)
        reader.expect(",")
        literals = indices, numbers.elements(reader)
    body = reader.text[start : reader.position]
    reader.expect(">")
    shaped = reader.make(start, static_type, type or (yield from _required_suffix(reader)))
    if literals:
        numbers.check_sparse(reader, *literals, shaped)
    return ir.ElementsAttr("sparse", body, shaped)


def _resource(reader: Reader, type: Type | None) -> Task[Attribute]:
    from . import resources

    reader.expect("<")
    at, name = reader.position, reader.name("a resource's name")
    reader.expect(">")
    type = type or (yield from _required_suffix(reader))
    blob = resources.blob(reader, name)
    return reader.make(at, ir.ElementsAttr, "dense_resource", bare_or_quoted(name), type, blob)


def _array(reader: Reader, _: Type | None) -> Task[Attribute]:
    reader.expect("<")
    at = reader.position
    element = yield from _part(reader, type_)
    literals = []
    if reader.accept(":"):
        literals = reader.separated(lambda: numbers.array_element(reader, element))
    reader.expect(">")
    return reader.make(at, ir.DenseArrayAttr.from_literals, element, literals)


def _distinct(reader: Reader, _: Type | None) -> Task[Attribute]:
    reader.expect("[")
    at, number = reader.position, reader.bounded_integer(0, 1 << 64, "the number")
    reader.expect("]")
    reader.expect("<")
    referenced: Attribute = ir.UnitAttr()
    if not reader.peek(">"):
        referenced = yield from _nested(reader, _part(reader, attribute))
    reader.expect(">")
    if reader.distinct.setdefault(number, referenced) is not referenced:
        reader.error(f"distinct[{number}] referred to another attribute before", at)
    return ir.DistinctAttr(number, referenced)


def _location_attribute(reader: Reader, _: Type | None) -> Task[Attribute]:
    reader.expect("(")
    found = yield from _part(reader, location)
    reader.expect(")")
    return ir.LocationAttr(found)


def _strided(reader: Reader) -> Attribute:
    def extent() -> int | None:
        if reader.accept("?"):
            return None
        return reader.bounded_integer(1 - (1 << 63), 1 << 63, "the stride or offset")

    reader.expect("<")
    strides = reader.separated(extent, "[", "]")
    offset: int | None = 0
    if reader.accept(","):
        reader.expect("offset")
        reader.expect(":")
        offset = extent()
    reader.expect(">")
    return ir.StridedLayoutAttr(strides, offset)


def _affine() -> Any:
    from . import affine  # Most programs start sooner without it.

    return affine


_SIMPLE: dict[str, Callable[[Reader], Attribute]] = {
    "unit": lambda _: ir.UnitAttr(),
    "affine_map": lambda reader: _affine().affine_map(reader),
    "affine_set": lambda reader: _affine().affine_set(reader),
    "strided": _strided,
}
_COMPOUND: dict[str, Callable[[Reader, Type | None], Task[Attribute]]] = {
    "array": _array,
    "dense": _dense,
    "dense_resource": _resource,
    "distinct": _distinct,
    "loc": _location_attribute,
    "sparse": _sparse,
}


# Locations


def location(reader: Reader) -> Task[Location]:
    """Parse the text between the parentheses of `loc(...)`."""
    at = reader.position
    if reader.peek("#"):
        found = reader.alias_or_opaque()
        if not isinstance(found, ir.LocationAttr):
            reader.error("expected a location, but this is another attribute", at)
        return found.location
    if reader.accept("unknown"):
        return ir.UNKNOWN_LOCATION
    if reader.accept("callsite"):
        return (yield from _nested(reader, _call_site(reader)))
    if reader.accept("fused"):
        return (yield from _nested(reader, _fused(reader)))
    name = reader.string() if reader.peek('"') else reader.expected("a location")
    if reader.accept(":"):
        return _file_location(reader, name)
    if not reader.accept("("):
        return ir.NameLocation(name)
    child = yield from _nested(reader, _part(reader, location))
    reader.expect(")")
    return ir.NameLocation(name, child)


def _file_location(reader: Reader, filename: str) -> Location:
    def number() -> int:
        return reader.bounded_integer(0, 1 << 32, "the line or column")

    line = number()
    if not reader.accept(":"):
        return ir.FileLocation(filename, line)
    column = number()
    if not reader.accept("to"):
        return ir.FileLocation(filename, line, column)
    last_line = line if reader.peek(":") else number()
    reader.expect(":")
    return ir.FileLocation(filename, line, column, (last_line, number()))


def _call_site(reader: Reader) -> Task[Location]:
    reader.expect("(")
    callee = yield from _part(reader, location)
    reader.expect("at")
    caller = yield from _part(reader, location)
    reader.expect(")")
    return ir.CallSiteLocation(callee, caller)


def _fused(reader: Reader) -> Task[Location]:
    metadata = None
    if reader.accept("<"):
        metadata = yield from _part(reader, attribute)
        reader.expect(">")
    reader.expect("[")
    return ir.FusedLocation(tuple((yield from _parts(reader, location, "]"))), metadata)
