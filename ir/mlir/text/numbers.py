"""Number literals, alone and in `dense<...>` and `array<...>`, checked against their type."""

import re
from binascii import a2b_hex
from itertools import cycle
from typing import NamedTuple

from ..attributes import DictionaryAttr, FloatAttr, IntegerAttr, ShapedType, TensorType, Type
from ..attributes.dense import NUMERIC, DenseElementsAttr, static_type
from ..attributes.escaping import quote
from ..attributes.regexes import regex
from ..attributes.types import ComplexType, FloatType, IndexType, IntegerType, i1, i64
from ..store import registry
from ..store.nodes import Head
from .errors import MAX_NESTING, clipped
from .reader import Reader

_NUMBER = re.compile(
    r"(-?)\s*(0x[0-9A-Fa-f]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?|(?:true|false)(?![\w$.]))"
)
_HEX_DATA = regex(r'"0x([0-9A-Fa-f]*)"')
_LONG_BODY = regex(r'"0x[0-9A-Fa-f]{1000}|\[[^>]{1000}')
"""Hex data, or a list that is long enough to be worth reading in bulk."""


class Token(NamedTuple):
    """A number, `true`, `false` or a quoted string. A complex number has `imaginary` too."""

    text: str
    at: int
    imaginary: "Token | None" = None


class Elements(NamedTuple):
    """The body of `dense<...>`. `shape` is None for a splat or an empty body."""

    tokens: list[Token]
    shape: tuple[int, ...] | None
    at: int


def optional_number(reader: Reader) -> Token | None:
    found = reader.match(_NUMBER)
    return Token(found[1] + found[2], found.start()) if found else None


def number(reader: Reader) -> Token:
    return optional_number(reader) or reader.expected("a number")


def typed_number(reader: Reader, token: Token, type: Type) -> IntegerAttr | FloatAttr:
    text, _, imaginary = token
    if text in ("true", "false") and isinstance(type, IntegerType) and type.width == 1:
        return IntegerAttr(text == "true", type)
    if text.lstrip("-")[0].isdigit() and imaginary is None:
        if isinstance(type, (IntegerType, IndexType)) and "." not in text:
            return _integer(reader, token, type)
        if isinstance(type, FloatType):
            return _float(reader, token, type)
    reader.error(f"{clipped(token.text)} is not a value of type {clipped(type)}", token.at)


def number_of(head: Head) -> IntegerAttr | FloatAttr | None:
    """The value of a constant op, if nothing else in the op or its text depends on that number.

    A program has many constants that differ only in it, so the caches of the parser, the printer
    and the verifier leave it out.
    """
    name, _, properties, attributes = head
    if type(properties) is not DictionaryAttr or len(properties) != 1 or attributes:
        return None
    if not isinstance(value := properties.get("value"), (IntegerAttr, FloatAttr)):
        return None
    known = registry.definition(name)
    is_built_in = known and known.traits.constant and known.__module__.startswith("stratagem.")
    return value if is_built_in else None


def _float(reader: Reader, token: Token, type: FloatType) -> FloatAttr:
    if "." in token.text:
        return FloatAttr(float(token.text), type)  # through a double, as MLIR does
    if "x" not in token.text:
        reader.error("a float literal needs a decimal point, as in '1.0'", token.at)
    if token.text[0] == "-":
        reader.error("a hexadecimal float is a bit pattern, and has no minus sign", token.at)
    return reader.make(token.at, FloatAttr.from_bits, int(token.text, 16), type)


def _integer(reader: Reader, token: Token, type: IntegerType | IndexType) -> IntegerAttr:
    value = reader.to_integer(token.text, token.at)
    if token.text[0] == "-":
        fits = value < 0 and type.signedness != "unsigned" and (~value).bit_length() < type.width
    else:
        signed = type.signedness == "signed" or isinstance(type, IndexType)
        fits = not value or value.bit_length() + signed <= type.width
    if not fits:
        reader.error(f"integer constant out of range for '{type}'", token.at)
    return IntegerAttr(value, type)


def array_element(reader: Reader, type: Type) -> str:
    token = number(reader)
    if type is i1 and token.text not in ("true", "false"):
        reader.error("expected 'true' or 'false' in an array of 'i1'", token.at)
    return typed_number(reader, token, type).literal


def elements(reader: Reader) -> Elements:
    """Parse one element, or nested lists of elements that form a rectangular shape."""
    at = reader.position
    if not reader.peek("["):
        return Elements([_element(reader)], None, at)
    tokens: list[Token] = []
    counts: list[int] = []  # the number of items so far in each open list
    sizes: dict[int, int | None] = {}  # the length of the lists at each depth; None for elements

    def end_item(size: int | None) -> None:
        if sizes.setdefault(len(counts), size) != size:
            reader.error("the lists of an elements literal differ in shape", at)
        if counts:
            counts[-1] += 1

    while True:
        while reader.accept("["):
            counts.append(0)
            if len(counts) > MAX_NESTING:
                reader.error(f"lists of elements may nest only {MAX_NESTING:,} deep")
        if counts[-1] or not reader.peek("]"):
            tokens.append(_element(reader))
            end_item(None)
        while reader.accept("]"):
            end_item(counts.pop())
            if not counts:
                shape = tuple(size for _, size in sorted(sizes.items()) if size is not None)
                return Elements(tokens, shape, at)
        reader.expect(",")


def _element(reader: Reader) -> Token:
    at = reader.position
    if reader.peek('"'):
        return Token(quote(reader.string()), at)
    if not reader.accept("("):
        return number(reader)
    real = number(reader)
    reader.expect(",")
    imaginary = number(reader)
    reader.expect(")")
    return real._replace(imaginary=imaginary)


def skip_long_body(reader: Reader) -> str | None:
    """Consume and return the body of `dense<...>` if it is long, and consume the `>`."""
    if not _LONG_BODY.match(reader.text, reader.position):
        return None
    end = reader.text.find(">", reader.position)
    if reader.peek('"'):
        body = reader.text[reader.position + 3 : end - 1]
        is_whole = reader.text.find('"', reader.position + 1) == end - 1
    else:
        body = reader.text[reader.position : end]
        is_whole = '"' not in body and "/" not in body
    if end < 0 or not is_whole or not body.isascii():
        return None
    reader.move_to(end + 1)
    return body


def long_dense(reader: Reader, body: str, type: Type, at: int) -> DenseElementsAttr | None:
    """The attribute for a long body, or None if it must be parsed element by element."""
    type = reader.make(at, static_type, type)
    if body[0] == "[":
        from . import long_lists

        data = reader.make(at, long_lists.read, body.encode(), type)
    else:
        try:
            data = a2b_hex(body) if isinstance(type.element, NUMERIC) else None
        except ValueError:
            return None
    return None if data is None else reader.make(at, DenseElementsAttr.from_bytes, type, data)


def dense(reader: Reader, body: Elements, type: Type) -> DenseElementsAttr:
    tokens, shape, at = body
    type = reader.make(at, static_type, type)
    if shape is not None and shape != type.shape:
        reader.error(f"the elements have shape {list(shape)}, unlike {clipped(type)}", at)
    if shape is None and tokens and tokens[0].text[0] == '"' and isinstance(type.element, NUMERIC):
        data = _HEX_DATA.fullmatch(tokens[0].text)
        if data is None or len(data[1]) % 2:
            reader.error("expected a string of hex bytes that starts with '0x'", at)
        return reader.make(at, DenseElementsAttr.from_hex, type, data[1])
    literals = [_literal(reader, token, type.element) for token in tokens]
    return reader.make(at, DenseElementsAttr.from_literals, type, literals)


def check_sparse(reader: Reader, indices: Elements, values: Elements, type: ShapedType) -> None:
    """Check the two literals of `sparse<indices, values>` against each other and the type."""
    shape = type.shape or ()
    layout = (1, len(shape)) if indices.shape is None else indices.shape
    count = layout[0]
    if layout[1:] != (len(shape),) and not len(layout) == len(shape) == 1:
        reader.error(f"each sparse index of {clipped(type)} needs {len(shape)} numbers", indices.at)
    if values.shape not in (None, (count,)):
        reader.error(f"expected a flat list of {count} values, one for each index", values.at)
    dense(reader, values, reader.make(values.at, TensorType, [count], type.element))
    tokens = indices.tokens * (len(shape) if indices.shape is None else 1)
    for token, size in zip(tokens, cycle(shape)):
        if not 0 <= typed_number(reader, token, i64).value < (size or 0):
            reader.error(f"this sparse index is outside {clipped(type)}", token.at)


def _literal(reader: Reader, token: Token, type: Type) -> str:
    if isinstance(type, ComplexType) and token.imaginary:
        real = _literal(reader, token._replace(imaginary=None), type.element)
        return f"({real},{_literal(reader, token.imaginary, type.element)})"
    if token.text[0] == '"' and not isinstance(type, NUMERIC):
        return token.text
    return typed_number(reader, token, type).literal
