"""The fields of a class, as a pattern reads them and as its constructor takes them."""

from __future__ import annotations

import ast
import dataclasses
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pyrsistent import PVector

from ...ir.tree.libraries import library_base
from ...ir.tree.records import UNSET, is_stored
from ...ir.tree.shapes import ALL_SHAPES, fields

CHILDREN = "*"
"""The name that stands for the children of a SymPy node, or of one given to `register_tree`."""


class Field(NamedTuple):
    keyword: str | None
    """What the constructor calls it. None if the constructor does not take it."""
    has_children: bool = True
    is_compared: bool = True
    factory: Callable[[], Any] | None = None


@lru_cache(maxsize=1024)
def fields_of(cls: Any) -> dict[str, Field] | None:
    """The fields of a record, of a pydantic model or of a node of sqlglot."""
    if has_arguments(cls):
        return {name: Field(name) for name in cls.arg_types}
    if library_base(cls) and hasattr(cls, "model_fields"):
        return {name: Field(each.alias or name) for name, each in cls.model_fields.items()}
    if (declared := fields(cls)) is None:
        return None
    found = {name: Field(name, *flags) for name, *flags in declared}  # type: ignore[arg-type]
    for each in getattr(cls, "__attrs_attrs__", ()):
        factory = None if getattr(each.default, "takes_self", True) else each.default.factory
        keyword = each.alias if each.init else None
        found[each.name] = found[each.name]._replace(keyword=keyword, factory=factory)
    for each in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        factory = each.default_factory if callable(each.default_factory) else None
        keyword = each.name if each.init else None
        found[each.name] = found[each.name]._replace(keyword=keyword, factory=factory)
    return found


@lru_cache(maxsize=1024)
def has_arguments(cls: Any) -> bool:
    """Whether it keeps its fields in a dict called `args`, as sqlglot's nodes do."""
    return hasattr(cls, "arg_types") and library_base(cls) is not None


def positional(cls: type) -> list[str]:
    """The fields that a pattern may give without their names."""
    taken = (name for name, field in (fields_of(cls) or {}).items() if field.keyword)
    return list(getattr(cls, "__match_args__", None) or taken)


def get(value: Any, name: str) -> Any:
    """A field of a value, or `UNSET`."""
    cls: type = type(value)
    if name == CHILDREN:
        return tuple(shape.split(value)) if (shape := ALL_SHAPES[cls]) else UNSET
    return value.args.get(name) if has_arguments(cls) else getattr(value, name, UNSET)


def given(value: Any) -> dict[str, Any]:
    """The fields of a record that its constructor takes."""
    cls: type = type(value)
    names = [name for name, field in (fields_of(cls) or {}).items() if field.keyword]
    return {name: part for name in names if (part := get(value, name)) is not UNSET}


def keyword_of(cls: type, name: str) -> str:
    field = (fields_of(cls) or {}).get(name)
    return (field and field.keyword) or name


def construct(cls: type, values: dict[str, Any], like: Any = None) -> Any:
    """Call the constructor with these fields, or rebuild `like` with these `CHILDREN`."""
    if like is not None and (shape := ALL_SHAPES[type(like)]):
        return shape.join(like, list(values[CHILDREN]))
    named = {keyword_of(cls, name): part for name, part in values.items() if name != CHILDREN}
    return cls(*values.get(CHILDREN, ()), **named)


def is_plain(cls: Any) -> bool:
    """Whether the constructor of a record was generated, and only stores its arguments."""
    if type(cls).__call__ is not type.__call__:
        return False
    if issubclass(cls, tuple):
        return "_fields" in vars(cls)
    if cls.__new__ is not object.__new__ or not hasattr(cls.__init__, "__code__"):
        return False
    code, hooks = (
        cls.__init__.__code__,
        ("__post_init__", "__attrs_pre_init__", "__attrs_post_init__"),
    )
    return (
        (code.co_filename.startswith("<attrs") or "__create_fn__" in code.co_qualname)
        and not any(hasattr(cls, hook) for hook in hooks)
        and not any(f.converter or f.validator for f in getattr(cls, "__attrs_attrs__", ()))
        and all(is_stored(cls, name) for name in fields_of(cls) or ())
    )


def ast_defaults(cls: type) -> dict[str, Any]:
    """What Python 3.13 gives the fields of an `ast` node that are left out, on every version."""
    if not issubclass(cls, ast.AST):
        return {}
    grammar = re.findall(r"(\w+)([*?]*) (\w+)[,)]", cls.__doc__ or "")
    return {
        name: [] if "*" in mark else None if mark else ast.Load()
        for kind, mark, name in grammar
        if name in cls._fields and (mark or kind == "expr_context")
    }


def is_sequence(value: Any) -> bool:
    """Whether it is a tuple, a list or a `pvector`, and not also a record."""
    cls: type = type(value)
    if cls is tuple or cls is list:
        return True
    return issubclass(cls, tuple | list | PVector) and fields_of(cls) is None
