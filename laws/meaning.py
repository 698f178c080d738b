"""Checking that rules keep what a program means."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import Parameter, signature
from random import Random
from typing import Any

from ..dialects.arith import constant_value
from ..drivers.options import Rules
from ..ir import Op
from .combinations import some_rules
from .generator import Inputs, examples
from .handles import program_of
from .judges import Judge, default_evaluator, same_value
from .literals import FLOATS, INTEGERS, neighbours, numbers
from .reports import Report, Undefined, show
from .search import Refuted, Trial, search
from .ssa import parameters
from .terms import Data

_ROUNDS = 12
"""On how many sets of arguments a rewrite is tried."""


def check_meaning(
    rules: Rules,
    inputs: Inputs,
    evaluate: Judge | None = None,
    *,
    variables: type | Inputs = int,
    cases: int = 3000,
    seed: int = 0,
) -> Report:
    """Check that each rule, wherever it fires, leaves the value of the whole program as it was.

    For trees it calls `evaluate(tree)`, or `evaluate(tree, env)`, where `env[name]` has a value for
    any name, out of `variables`. For SSA it calls `evaluate(module, arguments)`, and by default
    runs the first function. If that raises `Undefined` on the input then any output will do.
    """
    __tracebackhide__ = True
    given, values = some_rules(rules), _values(variables)

    def test(trial: Trial) -> None:
        judge = evaluate or default_evaluator(trial.start)
        rewrites = list(trial.rewrites(given))
        if not rewrites:
            return
        before, random = trial.start.root, Random(trial.salt)
        takes_more, hints = _takes_two(judge), _constants(before)
        for turn in range(_ROUNDS):
            more = [_arguments(before, values, turn, random, hints)] if takes_more else []
            try:
                expected = judge(before, *more)
            except Undefined:
                continue
            except Exception as error:
                error.add_note(f"while evaluating the input {show(trial.program)}")
                error.add_note("If it has no meaning, raise stratagem.laws.Undefined.")
                raise
            for rule, _, result in rewrites:
                trial.tested.add(str(rule))
                try:
                    if same_value(expected, found := judge(result.root, *more)):
                        continue
                except Exception as error:
                    found = error
                details = {"rule": rule, "output": program_of(result)}
                details |= {"with": more[0]} if any(more) else {}
                raise Refuted(details | {"value before": expected, "value after": found})
            if not any(more):
                break
        if not trial.tested:
            trial.aside = "were undefined"

    return search(f"{rules} keeps meaning", test, given, inputs, cases, seed)


class _Environment(dict[Any, Any]):
    """Makes up a value for each name when it is first looked up."""

    def __init__(self, draw: Callable[[], Any]) -> None:
        self.draw = draw

    def __missing__(self, name: Any) -> Any:
        value = self[name] = self.draw()
        return value


def _arguments(program: Any, values: Data, turn: int, random: Random, hints: Sequence[Any]) -> Any:
    def draw(data: Data) -> Any:
        if turn < 3:  # so that a counterexample has plain values if it can
            return data.usual[turn % len(data.usual)]
        if turn < 6:  # the edge values come last
            return random.choice(data.usual[-3:])
        return data.draw(random.randrange, hints)

    if isinstance(program, Op):
        return tuple(draw(numbers(type_)) for type_ in parameters(program))
    return _Environment(lambda: draw(values))


def _constants(program: Any) -> list[Any]:
    found = map(constant_value, program.walk()) if isinstance(program, Op) else ()
    return [near for value in found if value is not None for near in neighbours(value)]


def _values(variables: type | Inputs) -> Data:
    if not isinstance(variables, type):
        return Data(examples(variables))
    known: dict[type, Data] = {int: INTEGERS, float: FLOATS, bool: Data((False, True))}
    if variables not in known:
        raise TypeError("variables= takes int, float, bool, a list or a Hypothesis strategy")
    return known[variables]


def _takes_two(function: Judge) -> bool:
    try:
        taken = signature(function).parameters.values()
    except ValueError:  # a built-in without a signature
        return False
    return sum(each.kind <= Parameter.POSITIONAL_OR_KEYWORD for each in taken) > 1
