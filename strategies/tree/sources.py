"""Reading the patterns of a rule whose body is one `match` statement, from its source."""

from __future__ import annotations

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from inspect import CO_GENERATOR, getattr_static
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast
from weakref import WeakKeyDictionary

from ..equations.patterns import AnyOf, Equal, Literal, Node, Variable

_UNREAD: Any = object()
"""A pattern that might do anything."""
_LARGEST = 100
"""The size of the largest pattern, in `ast` nodes. Python limits how deeply its test can nest."""
_READ: WeakKeyDictionary[CodeType, list[ast.pattern] | None] = WeakKeyDictionary()


def patterns_of(function: FunctionType) -> list[Any] | None:
    """Patterns such that the function just returns None for an argument that matches none."""
    cases = _cases(function.__code__)
    if cases is None or any(len(list(ast.walk(case))) > _LARGEST for case in cases):
        return None
    return [_pattern(case, function) for case in cases]


def _pattern(case: ast.pattern, function: FunctionType) -> Any:
    match case:
        case ast.MatchAs(inner, name):
            return _pattern(inner, function) if inner else Variable(name or "_")
        case ast.MatchOr(options):
            return AnyOf(tuple(_pattern(option, function) for option in options))
        case ast.MatchSingleton(value):
            return Literal(value)
        case ast.MatchValue(literal) if not isinstance(literal, ast.Attribute):
            return Equal(ast.literal_eval(literal))
        case ast.MatchClass(title, args, keywords, kwargs):
            if cls := _ordinary(_resolve(title, function)):
                first = getattr(cls, "__match_args__", ())
                names = [*(first[: len(args)] if type(first) is tuple else ()), *keywords]
                parts = [_pattern(part, function) for part in (*args, *kwargs)]
                if type(first) is tuple and len(set(names)) == len(parts):
                    return Node(cls, tuple(zip(names, parts)))
                return Node(cls, (("", _UNREAD),))
    return _UNREAD


def _ordinary(value: Any) -> type | None:
    """The value, if it is a class whose metaclass does not customise `isinstance`."""
    meta = type(value)
    is_ordinary = issubclass(meta, type) and meta.__instancecheck__ is type.__instancecheck__
    return value if is_ordinary else None


def _cases(code: CodeType) -> list[ast.pattern] | None:
    if code.co_argcount != 1 or code.co_flags & CO_GENERATOR:
        return None
    try:
        return _READ[code]
    except KeyError:
        definition = _definitions("".join(linecache.getlines(code.co_filename))).get(code)
        found = _READ[code] = _patterns(definition, code.co_varnames[0]) if definition else None
        return found


def _resolve(name: ast.expr, function: FunctionType) -> object:
    """The current value of a name, perhaps dotted, in the function. None if that is unknown."""
    code = function.__code__
    match name:
        case ast.Name(word) | ast.Attribute(_, word) if word.startswith("__"):
            return None  # it may be mangled
        case ast.Name(word) if word in code.co_freevars and function.__closure__:
            try:
                return function.__closure__[code.co_freevars.index(word)].cell_contents
            except ValueError:
                return None
        case ast.Name(word) if word not in code.co_varnames + code.co_cellvars:
            if type(function.__globals__) is dict:
                builtins = cast(Any, function).__builtins__
                return function.__globals__.get(word, builtins.get(word))
        case ast.Attribute(before, word):
            if type(owner := _resolve(before, function)) in (ModuleType, type):
                return getattr_static(owner, word, None)
    return None


def _patterns(definition: ast.FunctionDef, parameter: str) -> list[ast.pattern] | None:
    match definition.body[ast.get_docstring(definition) is not None :]:
        case [ast.Match(ast.Name(name), cases), *rest] if name == parameter and _returns_none(rest):
            match cases[-1]:
                case ast.match_case(ast.MatchAs(None), None, body) if _returns_none(body):
                    cases = cases[:-1]
            return [case.pattern for case in cases]
    return None


def _returns_none(body: list[ast.stmt]) -> bool:
    match body:
        case [] | [ast.Pass() | ast.Return(None | ast.Constant(None))]:
            return True
    return False


@lru_cache(maxsize=4)
def _definitions(source: str) -> dict[CodeType, ast.FunctionDef]:
    """The functions of a file, by their code.

    A file may have been edited since it was run, or never have been run as it stands. Code objects
    compare by value, so a function is found here only if this text compiles to that code.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
            compiled = compile(source, "<rules>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    by_start = {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef)
    }
    return {
        code: by_start[start]
        for code in _inside(compiled)
        if (start := (code.co_name, code.co_firstlineno)) in by_start
    }


def _inside(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inside(constant)
