"""Rules with parameters that are checked when the rule is made, not when it first meets a loop."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ....ir.core.failure import Failure
from ....ir.mlir.ssa.op import Op
from ....strategies.expression import Expression
from ....strategies.rules import Rule

F = TypeVar("F", bound=Callable[..., Rule])


def family(function: F) -> F:
    """Offer a function that makes rules to the command line."""
    function.makes_strategies = True  # type: ignore[attr-defined]
    return function


def member(
    rewrite: Callable[[Op], Op | Failure], of: Callable[..., Rule], *args: Any, **kwargs: Any
) -> Rule:
    """A rule for `scf.for` that prints, compares and pickles as `of(*args, **kwargs)`."""
    made = Expression(of, of.__name__, args, tuple(kwargs.items()))
    return Rule(rewrite, frozenset({"scf.for"}), made)


def check_positive(what: str, value: object) -> None:
    if type(value) is not int:
        raise TypeError(f"{what} must be a positive integer, not {value!r}")
    if value < 1:
        raise ValueError(f"{what} must be a positive integer, not {value}")
