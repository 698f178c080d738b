"""Checking that two strategies are equal."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any, TypeAlias

from ..drivers.options import Rules
from ..ir import equivalent
from ..strategies import Strategy, fail, rule, try_
from ..strategies.core import Result, as_strategy
from .combinations import some_rules, strategies
from .generator import Inputs
from .handles import position_of, program_of
from .reports import Report
from .search import Refuted, Trial, search

Equation: TypeAlias = Callable[..., tuple[Strategy, Strategy]]
"""A function from some strategies to the two sides."""


def check_equation(
    equation: Equation,
    rules: Rules,
    inputs: Inputs,
    *,
    max_steps: int = 20,
    cases: int = 1000,
    seed: int = 0,
) -> Report:
    """Check an equation such as `lambda s, t: (s >> t, t >> s)`, for strategies made of `rules`.

    From each place of each input, both sides must fail, or give equivalent programs and end at
    the same position. Cases where a side needs more than `max_steps` rewrites are set aside, as
    are those where it keeps working without rewriting.

    Reasons, events, labels and counts of edits are not compared. The check is `Vacuous` unless some
    rule matched an input on which both sides succeeded, or on which both failed, where one side is
    `fail` itself.
    """
    __tracebackhide__ = True
    claim = spell(equation)
    given, names = some_rules(rules), list(signature(equation).parameters)

    def test(trial: Trial) -> None:
        # Of many rules, few apply at any one place, so most sequences of them just fail.
        chosen = [try_(s) if trial.salt % 4 == 0 else s for s in trial.strategies]
        sides = _sides(equation, *chosen)
        # Two failures agree, but that shows nothing unless failure is what is claimed.
        telling = fail in sides
        for place in trial.start.walk():
            left = trial.run(sides[0], place, max_steps)
            right = None if left is None else trial.run(sides[1], place, max_steps)
            if left is None or right is None:
                return
            if difference := _difference(left, right):
                details = dict(zip(names, chosen))
                start = {} if place == trial.start else {"starting at": place.ir_describe()}
                raise Refuted(details | start | difference)
            telling = telling or bool(left)
        if telling:
            trial.tested = {str(fired) for fired, _, _ in trial.rewrites(given, max_steps)}
        else:
            trial.idle = "failed on both sides"

    variables = [strategies(given)] * len(names)
    return search(claim, test, given, inputs, cases, seed, variables=variables, every_rule=False)


def spell(equation: Equation) -> str:
    if isinstance(equation, Strategy) or not callable(equation):
        raise TypeError("an equation is a function that returns its two sides: lambda s: (a, b)")
    names = signature(equation).parameters
    left, right = _sides(equation, *(rule(name=name)(lambda node: None) for name in names))
    return f"{left} = {right}"


def _sides(equation: Equation, *arguments: Strategy) -> list[Strategy]:
    sides = equation(*arguments)
    if not isinstance(sides, tuple | list) or len(sides) != 2:
        raise TypeError(f"an equation returns its two sides, (left, right), not {sides!r}")
    return [as_strategy(side) for side in sides]


def _difference(left: Result, right: Result) -> dict[str, Any] | None:
    if not left and not right:
        return None
    shown = {"left": left and program_of(left), "right": right and program_of(right)}
    if not left or not right or not equivalent(shown["left"], shown["right"]):
        return shown
    if position_of(left) != position_of(right):
        return shown | {"left ends at": left.ir_describe(), "right ends at": right.ir_describe()}
    return None
