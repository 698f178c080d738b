"""Checking that two strategies are equal."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from ..drivers.options import Rules
from ..ir import Cursor, Handle, equivalent
from ..ir.core.signatures import signature
from ..listeners.diff.source import Show, describe
from ..strategies import Strategy, fail, rule, try_
from ..strategies.core import Result, as_strategy
from ..strategies.expression import as_source
from .generator import Inputs
from .handles import Key, compared, position_of
from .reports import Report
from .search import SPLICED_ROOT, CaseFailed, TestCase, search
from .strategy_generator import nonempty_rules, strategies

Equation: TypeAlias = Callable[..., tuple[Strategy, Strategy]]
"""A function that takes strategies and returns the two sides of an equation."""


def check_equation(
    equation: Equation,
    rules: Rules,
    inputs: Inputs,
    *,
    max_steps: int = 20,
    key: Key | None = None,
    show: Show | None = None,
    cases: int = 1000,
    seed: int = 0,
) -> Report:
    """Check an equation such as `lambda s, t: (s >> t, t >> s)` on strategies built from `rules`.

    Starting at each place of each input, either both sides must fail, or both must return
    equivalent programs and end at the same position. A case is skipped if a side needs more than
    `max_steps` rewrites, or keeps running without rewriting. With `key`, the keys of the programs
    are compared.

    Failure reasons, events, labels and edit counts are not compared. The check raises `Vacuous`
    unless a rule matched some input on which both sides succeeded. If one side is `fail` itself, an
    input on which both sides failed counts too.
    """
    __tracebackhide__ = True
    return search_equation(equation, rules, inputs, key, show, cases, seed, max_steps)


def search_equation(
    equation: Equation,
    rules: Rules,
    inputs: Inputs,
    key: Key | None,
    show: Show | None,
    cases: int,
    seed: int,
    max_steps: int = 20,
    with_splices: bool = True,
) -> Report:
    """`check_equation`. Unless `with_splices`, the equation claims nothing if a side splices."""
    __tracebackhide__ = True
    claim, view = format_equation(equation), compared(key)
    rule_list, names = nonempty_rules(rules), list(signature(equation).parameters)

    def test(case: TestCase) -> None:
        # Few rules apply at any one place, so without `try_` most sequences would just fail.
        chosen = [try_(s) if case.case_seed % 4 == 0 else s for s in case.strategies]
        sides = _sides(equation, *chosen)
        # Two failures agree, but that is evidence only if the equation claims failure.
        informative = fail in sides
        for place in case.start.walk():
            left = case.run(sides[0], place, max_steps)
            right = None if left is None else case.run(sides[1], place, max_steps)
            if left is None or right is None:
                if case.skipped_because == SPLICED_ROOT:
                    continue
                return
            if not with_splices and any(_has_spliced(place, side) for side in (left, right)):
                case.skipped_because = "spliced"
                continue
            if difference := _difference(left, right, view):
                details = dict(zip(names, chosen))
                start = {} if place == case.start else {"starting at": describe(place)}
                raise CaseFailed(details | start | difference)
            informative = informative or bool(left)
        if informative:
            case.tested = {as_source(fired) for fired, _, _ in case.rewrites(rule_list, max_steps)}
        else:
            case.vacuous_because = "failed on both sides"

    extra = [strategies(rule_list)] * len(names)
    return search(
        claim, test, rule_list, inputs, cases, seed, show, variables=extra, every_rule=False
    )


def format_equation(equation: Equation) -> str:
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


def _has_spliced(start: Handle, end: Result) -> bool:
    if not isinstance(start, Cursor) or not isinstance(end, Cursor):
        return False
    return end.ir_version.splices > start.ir_version.splices


def _difference(left: Result, right: Result, view: Key) -> dict[str, Any] | None:
    if not left and not right:
        return None
    shown: dict[str, Any] = {"left": left, "right": right}
    if not left or not right or not equivalent(view(left), view(right)):
        return shown
    if position_of(left) != position_of(right):
        return shown | {"left ends at": describe(left), "right ends at": describe(right)}
    return None
