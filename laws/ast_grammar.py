"""The grammar of `ast` expressions, as the annotations that those classes lack."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import Any


class Natural(int):
    """The annotation of a constant. The parser makes none that is negative."""


_E = ast.expr
_FIELDS: dict[type, list[dict[str, Any]]] = {
    ast.Expression: [{"body": _E}],
    ast.Constant: [{"value": Natural}],
    ast.Name: [{"id": str}],
    ast.UnaryOp: [{"op": ast.unaryop, "operand": _E}],
    ast.BinOp: [{"left": _E, "op": ast.operator, "right": _E}],
    ast.BoolOp: [{"op": ast.boolop, "values": tuple[_E, _E] | tuple[_E, _E, _E]}],
    ast.Compare: [
        {"left": _E, "ops": tuple[ast.cmpop], "comparators": tuple[_E]},
        {"left": _E, "ops": tuple[ast.cmpop, ast.cmpop], "comparators": tuple[_E, _E]},
    ],
    ast.IfExp: [{"test": _E, "body": _E, "orelse": _E}],
    ast.Call: [{"func": ast.Name, "args": list[_E]}],
    ast.Attribute: [{"value": _E, "attr": str}],
    ast.Subscript: [{"value": _E, "slice": _E}],
    ast.Tuple: [{"elts": list[_E]}],
    ast.List: [{"elts": list[_E]}],
}
"""The shapes that each class can have."""

_LEAVES = ast.Constant, ast.Name
_DEFAULTS: dict[type, Sequence[type]] = {
    ast.expr: (*_LEAVES, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp),
    ast.operator: (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod),
    ast.unaryop: (ast.USub, ast.UAdd, ast.Not, ast.Invert),
    ast.boolop: (ast.And, ast.Or),
    ast.cmpop: (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
}
"""What each abstract class stands for. All of these take integers, and are quick to evaluate."""

_OPERATORS = ast.operator, ast.unaryop, ast.boolop, ast.cmpop
_POSITION = {"lineno": 1, "col_offset": 0, "end_lineno": 1, "end_col_offset": 0}


def is_ast(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, ast.AST)


def root_of(classes: Sequence[Any]) -> Any:
    """The annotation of a whole input. `object` stands for any of `classes`."""
    if not all(map(is_ast, classes)):
        return object
    for cls in classes:
        if cls not in _DEFAULTS:
            variants(cls)  # an unknown class is an error, even if no field would hold it
    return ast.Expression if ast.Expression in classes else ast.expr


def concrete(hint: type, given: Iterable[type]) -> list[type]:
    """The classes that `hint` stands for: those of its kind that were given, or a default set."""
    if hint not in _DEFAULTS:
        return [hint]
    found = [cls for cls in given if issubclass(cls, hint)] or [hint]
    found = [each for cls in found for each in _DEFAULTS.get(cls, [cls])]
    return [*_LEAVES, *found] if hint is ast.expr and {*found}.isdisjoint(_LEAVES) else found


def variants(cls: type) -> list[dict[str, Any]]:
    """The fields of a class and their annotations, once for each shape that it can have."""
    if issubclass(cls, _OPERATORS):
        return [{}]
    if cls not in _FIELDS:
        known = ", ".join(each.__name__ for each in _FIELDS)
        raise TypeError(f"trees() cannot make an ast.{cls.__name__}, only operators and {known}")
    return _FIELDS[cls]


def construct(cls: type[ast.AST], names: list[str], *values: Any) -> ast.AST:
    """A node that compiles: it has a position, a context, and lists in place of tuples."""
    fields = dict(zip(names, values))
    if cls is not ast.Constant:
        fields = {name: list(it) if type(it) is tuple else it for name, it in fields.items()}
    if cls is ast.Call:
        fields["keywords"] = []
    if "ctx" in cls._fields:
        fields["ctx"] = ast.Load()
    return cls(**fields, **(_POSITION if cls._attributes else {}))
