"""The conventions of `ast`, LibCST, sqlglot, pydantic and SymPy.

Their classes are recognised by name, so none of them is imported until the user has done so.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from attrs import evolve

from .instances import caches, copy_attributes
from .records import UNSET
from .shape import Shape, custom_shape
from .splice import Splice


def library_base(cls: type) -> type | None:
    """The base class of all nodes of sqlglot, pydantic or SymPy, if `cls` derives from one."""
    return next((base for base in cls.__mro__[::-1] if _name(base) in _LIBRARIES), None)


def library_shape(cls: type, base: type) -> Shape:
    return _LIBRARIES[_name(base)](cls)


def with_conventions(cls: type, names: list[str], shape: Shape) -> Shape:
    """The shape of a record with these fields, adjusted if it is a node of `ast` or LibCST."""
    if issubclass(cls, getattr(ast, "Interpolation", ())):
        shape = evolve(shape, join=partial(_join_interpolation, shape.join))
    if issubclass(cls, ast.AST):
        return evolve(shape, adopt=_adopt_ast)
    if ("libcst", "CSTNode") in map(_name, cls.__mro__):
        return _libcst(cls, names, shape)
    return shape


def _name(cls: type) -> tuple[str, str]:
    return str(cls.__module__).partition(".")[0], cls.__name__


def _changed(keys: list[str], old: Any, new: list[Any]) -> dict[str, Any]:
    return {key: part for key, before, part in zip(keys, old, new) if part is not before}


# ast

_POSITION = "lineno", "col_offset", "end_lineno", "end_col_offset"
_START = ast.Pass(lineno=1, col_offset=0, end_lineno=1, end_col_offset=0)
"""The position for what replaces a node that can have none, such as an empty `arguments`."""


def _adopt_ast(old: Any, new: Any) -> Any:
    """Give the position of `old` to the new nodes that have none, since `compile` needs one."""
    if hasattr(new, "__next__"):
        raise TypeError(f"a rule returns a node, a list or a Splice, not a {type(new).__name__}")
    source = old if old._attributes else next((n for n in ast.walk(old) if n._attributes), _START)
    if not hasattr(source, "lineno"):
        return new
    position = {name: getattr(source, name, None) for name in _POSITION}
    made = new.nodes if type(new) is Splice else [new]
    stack = [node for node in made if node is not old and isinstance(node, ast.AST)]
    # A node with a position may be new too, and hold others with none, as a parsed template does.
    # So the walk stops only at what it knows to be old: the top of `old`, which rules mostly reuse.
    seen, is_top_seen = {id(old)}, False
    while stack:
        state = vars(node := stack.pop())
        if not is_top_seen and "lineno" in state:
            top, is_top_seen = list(ast.iter_child_nodes(old)), True
            seen.update(map(id, chain(top, *map(ast.iter_child_nodes, top))))
        if id(node) in seen:
            continue
        seen.add(id(node))
        for part in map(state.get, node._fields):
            for child in part if type(part) is list else (part,):
                if isinstance(child, ast.AST) and (child._fields or child._attributes):
                    stack.append(child)
        if node._attributes and "lineno" not in state:
            state.update(position)
    return new


def _join_interpolation(join: Callable[..., Any], old: Any, parts: list[Any]) -> Any:
    """A field of a t-string also stores the text of its expression, which `ast.unparse` prints."""
    new = join(old, parts)
    if new.value is not old.value and isinstance(new.value, ast.expr):
        # Inside braces, so that a lambda gets its parentheses.
        new.str = ast.unparse(ast.FormattedValue(new.value, -1))[1:-1].lstrip()
    return new


# LibCST


def _libcst(cls: Any, names: list[str], shape: Shape) -> Shape:
    cst, split = sys.modules["libcst"], shape.split

    def adopt(old: Any, new: Any) -> Any:
        if isinstance(new, cst.FlattenSentinel):
            return Splice(*new.nodes)
        is_empty_line = isinstance(new, cst.SimpleStatementLine) and not new.body
        return Splice() if is_empty_line or isinstance(new, cst.RemovalSentinel) else new

    def absent(node: Any, index: int) -> Any:
        declared = cls.__dataclass_fields__[names[index]]
        if declared.default is None or isinstance(declared.default, cst.MaybeSentinel):
            return declared.default
        return None if "Optional" in str(declared.type) or "None" in str(declared.type) else UNSET

    return evolve(
        shape,
        join=lambda node, parts: node.with_changes(**_changed(names, split(node), parts)),
        adopt=adopt,
        absent=absent,
        # An empty line would print as `pass`.
        essential=names.index("body") if issubclass(cls, cst.SimpleStatementLine) else None,
        state=lambda node, _: [tuple(p) if type(p) is list else p for p in split(node)],
    )


# sqlglot


def _sqlglot(cls: Any) -> Shape:
    def keys(node: Any) -> list[str]:
        return list(cls.arg_types | node.args)

    def split(node: Any) -> list[Any]:
        return list(map(node.args.get, keys(node)))

    def join(node: Any, parts: list[Any]) -> Any:
        # Its constructor would take the children away from the old node.
        made = copy_attributes(node, cls())
        made.args = node.args | _changed(keys(node), split(node), parts)
        object.__setattr__(made, "_hash", None)
        return made

    def state(node: Any, is_exact: bool) -> list[Any]:
        given = {k: v for k, v in node.args.items() if v is not None and v is not False and v != []}
        ignored = [node.args, node.type, {**node.meta}] if is_exact else []
        return [given, node.comments or None, *ignored]

    return Shape(
        split,
        join,
        lambda node, index: f".args[{keys(node)[index]!r}]",
        adopt=lambda old, new: new,
        copy=lambda node: node.copy(),
        state=state,
    )


# pydantic


def _pydantic(cls: Any) -> Shape:
    def extra(node: Any) -> dict[str, Any]:
        return getattr(node, "__pydantic_extra__", None) or {}

    is_modern = hasattr(cls, "model_fields")
    declared = list(cls.model_fields if is_modern else cls.__fields__)

    def keys(node: Any) -> list[str]:
        return [*declared, *extra(node)]

    def split(node: Any) -> list[Any]:
        return [*(vars(node).get(name, UNSET) for name in declared), *extra(node).values()]

    def join(node: Any, parts: list[Any]) -> Any:
        copy = node.model_copy if is_modern else node.copy
        made = copy(update=_changed(keys(node), split(node), parts))
        for name in caches(cls):
            vars(made).pop(name, None)
        return made

    def state(node: Any, is_exact: bool) -> list[Any]:
        hidden = "__pydantic_private__", *["__pydantic_fields_set__"] * is_exact
        return [dict(zip(keys(node), split(node))), *(getattr(node, name, None) for name in hidden)]

    return Shape(split, join, lambda node, index: f".{keys(node)[index]}", state=state)


# SymPy


def _sympy(cls: Any) -> Shape:
    def rebuild(node: Any, arguments: tuple[Any, ...]) -> Any:
        modulus = node.get_modulus() if node.is_Poly and node.domain.is_FiniteField else None
        return node.func(*arguments, **{"modulus": modulus} if modulus else {})

    shape = custom_shape(lambda node: node.args, rebuild)
    return evolve(shape, state=lambda node, _: node._hashable_content())


_LIBRARIES: dict[tuple[str, str], Callable[[Any], Shape]] = {
    ("sqlglot", "Expr"): _sqlglot,
    ("sqlglot", "Expression"): _sqlglot,
    ("pydantic", "BaseModel"): _pydantic,
    ("sympy", "Basic"): _sympy,
}
