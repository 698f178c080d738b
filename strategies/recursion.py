"""Strategies that refer to themselves."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from ..ir.core.handle import Handle
from ..ir.core.signatures import signature
from .budget import Budget
from .core import Steps, Strategy, StrategyLike, as_strategy
from .expression import Expression
from .pickling import Recipe


def fix(function: Callable[[Strategy], StrategyLike]) -> Strategy:
    """The strategy `x` such that `x = function(x)`, as in `fix(lambda x: s | one(x))`."""
    return fix_named(next(iter(signature(function).parameters), "x"), function)


def fix_named(name: str, function: Callable[[Strategy], StrategyLike]) -> Strategy:
    variable = _Variable(name)
    return _Fix(variable, as_strategy(function(variable)))


class _FixExpression(Expression):
    """A `fix`, whose arguments are its variable and its body; or, without them, its variable."""

    @cached_property
    def free_variables(self) -> frozenset[int]:
        if self.args is None:
            return frozenset([id(self)])
        variable, body = (part.expression.free_variables for part in self.args)
        return frozenset(body - variable)


class _Variable(Strategy):
    """The `x` of a `fix`. It compares by how deeply `fix` nests in its body, not by its name."""

    body: Strategy | None
    depth: int

    def __init__(self, name: str) -> None:
        super().__init__(self._steps, expression=_FixExpression(fix, name))
        vars(self).update(body=None, depth=0)

    def _steps(self, here: Handle, budget: Budget) -> Steps:
        if self.body is None:
            raise TypeError(f"{self} cannot run until the `fix` that binds it has returned")
        return (yield self.body, here)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Variable) and self.depth == other.depth

    def __hash__(self) -> int:
        return 0

    def _recipe(self) -> Recipe:
        return _Variable, (str(self),)


class _Fix(Strategy):
    def __init__(self, variable: _Variable, body: Strategy) -> None:
        made = _FixExpression(fix, "fix", (variable, body))
        self.__attrs_init__(body._apply, body.guarantees, None, body._level + 1, made)
        vars(variable).update(body=body, depth=self._level)

    def __repr__(self) -> str:
        variable, body = self.expression.args or ()
        return f"fix(lambda {variable}: {body})"

    def _recipe(self) -> Recipe:
        return _Fix, self.expression.args or ()
