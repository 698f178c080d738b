"""Parsing affine expressions, maps and sets."""

import re
from collections.abc import Callable
from typing import Any

from ..attributes import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMapAttr,
    AffineSymbol,
    IntegerSetAttr,
)
from .errors import clipped
from .reader import Reader

_OPERATOR = re.compile(r"[-+*]|(?:floordiv|ceildiv|mod)(?![\w$.])")
_COMPARISON = re.compile(r"([<>=])\s*=")
_PRECEDENCE = {"(": 0, "+": 1, "-": 1, "*": 2, "floordiv": 2, "ceildiv": 2, "mod": 2, "negate": 3}

Resolver = Callable[[], AffineExpr | None]
"""Parses a dimension or a symbol. If none comes next, it consumes nothing and returns None."""


def affine_map(reader: Reader) -> AffineMapAttr:
    reader.expect("<")
    found = bare_map(reader)
    reader.expect(">")
    return found


def bare_map(reader: Reader) -> AffineMapAttr:
    """Parse `(i)[n] -> (i + n)`."""
    dims, symbols, variable = _variables(reader)
    reader.expect("->")
    results = reader.separated(lambda: expression(reader, variable), "(", ")")
    return AffineMapAttr.get(dims, symbols, results)


def affine_set(reader: Reader) -> IntegerSetAttr:
    def constraint() -> AffineExpr:
        left = expression(reader, variable)
        comparison = reader.match(_COMPARISON) or reader.expected("'>=', '<=' or '=='")
        right = expression(reader, variable)
        equalities.append(comparison[1] == "=")
        return right - left if comparison[1] == "<" else left - right

    equalities: list[bool] = []
    reader.expect("<")
    dims, symbols, variable = _variables(reader)
    reader.expect(":")
    constraints = reader.separated(constraint, "(", ")")
    reader.expect(">")
    return IntegerSetAttr.get(dims, symbols, constraints, equalities)


def _variables(reader: Reader) -> tuple[int, int, Resolver]:
    """Parse `(i, j)[n]`. Returns the two counts, and the parser of these names."""
    names: dict[str, AffineExpr] = {}

    def declare(make: Callable[[int], AffineExpr], open: str, close: str) -> int:
        reader.expect(open)
        before = len(names)
        for _ in reader.items(close):
            at, name = reader.position, reader.keyword()
            if name in names:
                reader.error(f"redefinition of identifier {clipped(name)}", at)
            names[name] = make(len(names) - before)
        return len(names) - before

    def variable() -> AffineExpr | None:
        at, name = reader.position, reader.optional_keyword()
        if name is None:
            return None
        return names.get(name) or reader.error(f"use of undeclared identifier {clipped(name)}", at)

    dims = declare(AffineDim, "(", ")")
    return dims, declare(AffineSymbol, "[", "]") if reader.peek("[") else 0, variable


def expression(reader: Reader, variable: Resolver) -> AffineExpr:
    """Parse an affine expression, in which `variable` parses the dimensions and symbols."""
    operands: list[AffineExpr] = []
    operators: list[tuple[Any, int]] = []
    depth = 0

    def reduce(precedence: int) -> None:
        while operators and _PRECEDENCE[operators[-1][0]] >= precedence:
            (kind, at), right = operators.pop(), operands.pop()
            if kind in ("negate", "-"):
                operands.append(-right if kind == "negate" else operands.pop() - right)
            else:
                operands.append(reader.make(at, AffineBinary, kind, operands.pop(), right))

    while True:
        at = reader.position
        if reader.accept("-"):
            operators.append(("negate", at))
        elif reader.accept("("):
            operators.append(("(", at))
            depth += 1
        else:
            operands.append(variable() or _constant(reader))
            while depth and reader.accept(")"):
                reduce(1)
                operators.pop()
                depth -= 1
            found = reader.match(_OPERATOR)
            reduce(_PRECEDENCE[found[0]] if found else 1)
            if found is None:
                return reader.expected("')'") if depth else operands[0]
            operators.append((found[0], found.start()))


def _constant(reader: Reader) -> AffineExpr:
    if not reader.text[reader.position : reader.position + 1].isdigit():
        reader.expected("an affine expression")
    return AffineConstant(reader.bounded_integer(0, 1 << 63, "the constant"))
