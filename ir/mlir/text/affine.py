"""Parsing affine maps and sets into text with canonical names (`d0`, `s0`) and spacing."""

import re

from ..attributes import AffineMapAttr, IntegerSetAttr
from .errors import clipped
from .reader import Reader

_OPERATOR = re.compile(r"[-+*]|(?:floordiv|ceildiv|mod)(?![\w$.])")
_COMPARISON = re.compile(r"([<>=])\s*=")


def affine_map(reader: Reader) -> AffineMapAttr:
    names, heading = _variables(reader)
    reader.expect("->")
    results = reader.separated(lambda: _expression(reader, names), "(", ")")
    reader.expect(">")
    return AffineMapAttr(f"{heading} -> ({', '.join(results)})")


def affine_set(reader: Reader) -> IntegerSetAttr:
    def constraint() -> str:
        left = _expression(reader, names)
        comparison = reader.match(_COMPARISON) or reader.expected("'>=', '<=' or '=='")
        return f"{left} {comparison[1]}= {_expression(reader, names)}"

    names, heading = _variables(reader)
    reader.expect(":")
    constraints = reader.separated(constraint, "(", ")")
    reader.expect(">")
    return IntegerSetAttr(f"{heading} : ({', '.join(constraints)})")


def _variables(reader: Reader) -> tuple[dict[str, str], str]:
    """The canonical name of each dimension and symbol, and the text that declares them."""
    names: dict[str, str] = {}

    def declare(letter: str, open: str, close: str) -> str:
        reader.expect(open)
        declared: list[str] = []
        for _ in reader.items(close):
            at, name = reader.position, reader.keyword()
            if name in names:
                reader.error(f"redefinition of identifier {clipped(name)}", at)
            names[name] = f"{letter}{len(declared)}"
            declared.append(names[name])
        return ", ".join(declared)

    reader.expect("<")
    dimensions = declare("d", "(", ")")
    symbols = declare("s", "[", "]") if reader.peek("[") else ""
    return names, f"({dimensions})[{symbols}]" if symbols else f"({dimensions})"


def _expression(reader: Reader, names: dict[str, str]) -> str:
    out: list[str] = []
    # Whether the sum so far and its last term depend on a dimension, and the last operator.
    total, term, operator = False, False, "+"
    outer: list[tuple[bool, bool, str]] = []
    while True:
        at = reader.position
        if reader.accept("-"):
            out.append("-")
            continue
        if reader.accept("("):
            out.append("(")
            outer.append((total, term, operator))
            total, term, operator = False, False, "+"
            continue
        out.append(_atom(reader, names))
        has_dimension = out[-1][0] == "d"
        while True:
            if operator in "+-":
                term = False
            elif has_dimension and (term or operator != "*"):
                reader.error(f"non-affine expression: '{operator}' by a dimension", at)
            total, term = total or has_dimension, term or has_dimension
            if not (outer and reader.accept(")")):
                break
            out.append(")")
            has_dimension = total
            total, term, operator = outer.pop()
        found = reader.match(_OPERATOR)
        if found is None:
            return reader.expected("')'") if outer else "".join(out)
        operator = found[0]
        out.append(f" {operator} ")


def _atom(reader: Reader, names: dict[str, str]) -> str:
    at, name = reader.position, reader.optional_keyword()
    if name is None:
        return str(reader.bounded_integer(0, 1 << 63, "the constant"))
    return names.get(name) or reader.error(f"use of undeclared identifier {clipped(name)}", at)
