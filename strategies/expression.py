"""The expression that built a strategy, by which it prints, compares and pickles."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum
from functools import cached_property
from math import isfinite
from types import EllipsisType, UnionType
from typing import Any, get_args

from attrs import frozen

from ..ir import tree
from ..ir.core.events import Listener

_PRECEDENCE = {"|": 1, ">>": 2, "": 3}


@frozen(eq=False, slots=False)
class Expression:
    """`function(*args, **kwargs)`, or just the name of `function` if `args` is None."""

    function: Callable[..., Any]
    name: str
    args: tuple[Any, ...] | None = None
    kwargs: tuple[tuple[str, Any], ...] = ()
    operator: str = ""
    """The infix operator that it was written with, if any."""

    def __str__(self) -> str:
        if self.args is None:
            return self.name
        if self.operator:
            return f" {self.operator} ".join(map(self._operand, self.args))
        named = (f"{name}={_argument(value)}" for name, value in self.kwargs)
        return f"{self.name}({', '.join([*map(_argument, self.args), *named])})"

    def _operand(self, strategy: Any) -> str:
        binds_tighter = _PRECEDENCE[strategy.expression.operator] > _PRECEDENCE[self.operator]
        return as_source(strategy) if binds_tighter else f"({strategy!r})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Expression)
            and self.function == other.function
            and _same((self.args, dict(self.kwargs)), (other.args, dict(other.kwargs)))
        )

    def __hash__(self) -> int:
        # Other arguments may be unhashable, or deep trees.
        parts = [part for part in self._atoms() if _is_strategy(part) or type(part) in (int, str)]
        return hash((self.function, frozenset(parts)))

    def _atoms(self) -> Iterator[Any]:
        """The arguments, with lists and tuples flattened."""
        stack = [*(self.args or ()), *(value for _, value in self.kwargs)]
        while stack:
            if type(value := stack.pop()) in (list, tuple):
                stack += value
            else:
                yield value

    @cached_property
    def free_variables(self) -> frozenset[int]:
        """The `id` of each variable in it that is bound by a `fix` outside it."""
        parts = (part.expression.free_variables for part in self._atoms() if _is_strategy(part))
        return frozenset().union(*parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.function, self.name, self.args, self.kwargs, self.operator)


def _is_strategy(value: Any) -> bool:
    return isinstance(getattr(value, "expression", None), Expression)


def _same(a: Any, b: Any) -> bool:
    """`same_tree`, except that strategies are compared with `==`."""
    if _is_strategy(a):
        return bool(a == b)
    if type(a) is type(b) and type(a) in (list, tuple):
        return len(a) == len(b) and all(map(_same, a, b))
    if type(a) is type(b) is dict:
        return tree.same_tree(set(a), set(b)) and all(_same(a[key], b[key]) for key in a)
    return tree.same_tree(a, b)


def _argument(value: Any) -> str:
    """A list that was passed to a combinator is stored as a tuple, so a tuple prints as a list."""
    return as_source(list(value) if type(value) is tuple else value)


def as_source(value: Any) -> str:
    """A value as the user would write it, with no addresses, and the same on every run."""
    match value:
        case Enum() if str(value.name).isidentifier():
            return f"{type(value).__name__}.{value.name}"
        case float() if not isfinite(value):
            return f"float('{value}')"
        case Listener():  # its own repr changes as it receives events
            return f"{type(value).__name__}()"
        case EllipsisType():
            return "..."
        case UnionType():
            return " | ".join(map(as_source, get_args(value)))
        case list() if type(value) is list:
            return f"[{', '.join(map(as_source, value))}]"
        case tuple() if type(value) is tuple:
            return f"({', '.join(map(as_source, value))}{',' * (len(value) == 1)})"
        case dict() if type(value) is dict:
            items = (f"{as_source(k)}: {as_source(v)}" for k, v in value.items())
            return "{" + ", ".join(items) + "}"
        case set() | frozenset() if value:
            text = "{" + ", ".join(sorted(map(as_source, value))) + "}"
            return text if type(value) is set else f"{type(value).__name__}({text})"
    if _is_strategy(value):
        return getattr(value, "as_operand", None) or repr(value)
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    try:
        return repr(value) if tree.has_own(value, "__repr__") else f"{type(value).__name__}()"
    except RecursionError:
        return tree.preview(value)
