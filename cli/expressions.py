"""`--strategy`: parsing a strategy expression. It has Python's syntax, but `eval` is never used."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any

from ..strategies import Strategy
from ..strategies.core import as_strategy
from ..strategies.recursion import fix_named
from .errors import UsageError
from .names import Names


def parse_strategy(text: str, names: Names) -> Strategy:
    try:
        return as_strategy(_value(ast.parse(text.strip(), mode="eval").body, names, {}))
    except SyntaxError as error:
        raise UsageError(f"in the strategy '{text}', column {error.offset}: {error.msg}") from None
    except (LookupError, TypeError, ValueError, UsageError) as error:
        raise UsageError(f"in the strategy '{text}': {error}") from None
    except (RecursionError, MemoryError):
        raise UsageError("the strategy is nested too deeply") from None


def _value(node: ast.expr, names: Names, bound: Mapping[str, Strategy]) -> Any:
    def value(inner: ast.expr) -> Any:
        return _value(inner, names, bound)

    match node:
        case ast.Constant(literal):
            return literal
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.List(items) | ast.Tuple(items):
            return [value(item) for item in items]
        case ast.Dict(keys, values) if all(keys):
            return dict(zip(map(value, filter(None, keys)), map(value, values)))
        case ast.Name(name) if name in bound:
            return bound[name]
        case ast.Name() | ast.Attribute():
            return names[ast.unparse(node)]
        case ast.BinOp(left, ast.RShift(), right):
            return as_strategy(value(left)) >> value(right)
        case ast.BinOp(left, ast.BitOr(), right):
            return as_strategy(value(left)) | value(right)
        case ast.Call(ast.Name("fix"), [ast.Lambda(ast.arguments(args=[ast.arg(name)]), body)], []):
            return fix_named(name, lambda x: _value(body, names, {**bound, name: x}))
        case ast.Call(function, args, keywords) if all(keyword.arg for keyword in keywords):
            make = value(function)
            if isinstance(make, Strategy) or not callable(make):
                raise UsageError(f"'{ast.unparse(function)}' takes no arguments")
            return make(*map(value, args), **{str(k.arg): value(k.value) for k in keywords})
    raise UsageError(f"'{ast.unparse(node)}' is not a name, a call, a literal, `a >> b` or `a | b`")
