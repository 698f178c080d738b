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

_READ: WeakKeyDictionary[CodeType, list[ast.pattern] | None] = WeakKeyDictionary()


def patterns_of(function: FunctionType) -> list[ast.pattern] | None:
    """Patterns such that the function just returns None for an argument that matches none."""
    code = function.__code__
    if code.co_argcount != 1 or code.co_flags & CO_GENERATOR:
        return None
    try:
        return _READ[code]
    except KeyError:
        definition = _definitions("".join(linecache.getlines(code.co_filename))).get(code)
        found = _READ[code] = _patterns(definition, code.co_varnames[0]) if definition else None
        return found


def resolve(name: ast.expr, function: FunctionType) -> object:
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
            if type(owner := resolve(before, function)) in (ModuleType, type):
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
