"""Strategies that refer to themselves."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any

from ..ir.core.handle import Handle
from .budget import Budget
from .core import Steps, Strategy, StrategyLike, as_strategy
from .expression import Expression


def fix(function: Callable[[Strategy], StrategyLike]) -> Strategy:
    """The strategy `x` such that `x = function(x)`, as in `fix(lambda x: s | one(x))`."""
    return fix_named(next(iter(signature(function).parameters), "x"), function)


def fix_named(name: str, function: Callable[[Strategy], StrategyLike]) -> Strategy:
    variable = _Variable(name)
    return _Fix(variable, as_strategy(function(variable)))


class _Variable(Strategy):
    """The `x` of a `fix`. It is known by how deeply `fix` nests in its body, not by its name."""

    body: Strategy | None
    depth: int

    def __init__(self, name: str) -> None:
        super().__init__(self._run, expression=Expression(fix, name))
        vars(self).update(body=None, depth=0)

    def _run(self, here: Handle, budget: Budget) -> Steps:
        if self.body is None:
            raise TypeError(f"{self} cannot run until the `fix` that binds it has returned")
        return (yield self.body, here)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Variable) and self.depth == other.depth

    def __hash__(self) -> int:
        return 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _Variable, (str(self),)


class _Fix(Strategy):
    def __init__(self, variable: _Variable, body: Strategy) -> None:
        made = Expression(fix, "fix", (variable, body))
        super().__init__(
            body._apply,
            body.heads,
            body.guarantees.local,
            body.guarantees.infallible,
            None,
            body._level + 1,
            made,
        )
        vars(variable).update(body=body, depth=self._level)

    def __repr__(self) -> str:
        variable, body = self.expression.args or ()
        return f"fix(lambda {variable}: {body})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _Fix, self.expression.args
