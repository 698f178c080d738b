"""The expression that built a strategy, by which it prints, compares and pickles."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any

from attrs import frozen

from ..ir.tree.compare import same_tree
from ..ir.tree.shapes import has_own

_PRECEDENCE = {"|": 1, ">>": 2, "": 3}


@frozen(eq=False)
class Expression:
    """`function(*args, **kwargs)`, or just the name of `function` if `args` is None."""

    function: Callable[..., Any]
    name: str
    args: tuple[Any, ...] | None = None
    kwargs: tuple[tuple[str, Any], ...] = ()
    operator: str = ""
    """How it was spelt, if not as a call."""

    def __str__(self) -> str:
        if self.args is None:
            return self.name
        if self.operator:
            return f" {self.operator} ".join(map(self._operand, self.args))
        named = (f"{name}={spell(value)}" for name, value in self.kwargs)
        return f"{self.name}({', '.join([*map(spell, self.args), *named])})"

    def _operand(self, strategy: Any) -> str:
        binds_tighter = _PRECEDENCE[strategy._expression.operator] > _PRECEDENCE[self.operator]
        return str(strategy) if binds_tighter else f"({strategy})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Expression)
            and self.function == other.function
            and same_tree((self.args, dict(self.kwargs)), (other.args, dict(other.kwargs)))
        )

    def __hash__(self) -> int:
        parts = [part for part in self.args or () if hasattr(part, "_expression")]
        return hash((self.function, *parts))


def spell(value: Any) -> str:
    """An argument as the user would write it, with no addresses."""
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return f"[{', '.join(map(spell, value))}]"
    if callable(value) and not hasattr(value, "_expression") and hasattr(value, "__name__"):
        return str(value.__name__)
    return repr(value) if has_own(value, "__repr__") else f"{type(value).__name__}()"


def find(module: str, name: str) -> Any:
    """The object with a qualified name, for unpickling."""
    return reduce(getattr, name.split("."), import_module(module))


def is_findable(value: object, function: Callable[..., Any]) -> bool:
    """Is `value` what the qualified name of `function` leads to, as after a decorator?"""
    found: Any = sys.modules.get(getattr(function, "__module__", ""))
    for part in getattr(function, "__qualname__", "<").split("."):
        found = getattr(found, part, None)
    return found is value
