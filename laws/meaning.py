"""Checking that rules preserve the semantics of a program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from inspect import Parameter
from random import Random
from typing import Any

from ..backends.comparing import checked_tolerance
from ..backends.compiled import checked_backend
from ..dialects.arith import constant_value
from ..drivers.options import Rules
from ..ir import Op, ToolError, Type
from ..ir.core.isolation import checked_timeout
from ..ir.core.signatures import signature
from ..ir.mlir.attributes import MemRefType, TensorType
from ..ir.mlir.attributes.dense import has_numpy
from ..listeners.diff.source import Show
from ..strategies.expression import as_source
from .generator import Inputs, examples
from .literals import FLOATS, INTEGERS, neighbours, numbers
from .mlir_generator import parameters
from .oracles import Oracle, default_evaluator, same_value
from .reports import Report, Undefined, show as text_of
from .search import CaseFailed, TestCase, search
from .strategy_generator import nonempty_rules
from .terms import Domain

_ARGUMENT_SETS = 12
"""The number of sets of arguments on which each rewrite is tested."""


def check_meaning(
    rules: Rules,
    inputs: Inputs,
    evaluate: Oracle | None = None,
    *,
    variables: type | Inputs = int,
    backend: str = "python",
    tolerance: float = 0.0,
    timeout: float = 2.0,
    show: Show | None = None,
    cases: int | None = None,
    seed: int = 0,
) -> Report:
    """Check that each rule, wherever it fires, preserves the value of the whole program.

    On MLIR it calls `evaluate(module, arguments)`, which by default runs the first function. On
    trees and other IRs it calls `evaluate(root)` or `evaluate(root, env)`, where `env[name]`
    returns a value from `variables` for any name. If `evaluate` raises `Undefined` on the input,
    any output is accepted.

    The default evaluator uses `backend`. A native run that crashes, or takes over `timeout`
    seconds, is undefined. A float `x` may change by `tolerance * (1 + abs(x))`. There are 3,000
    `cases` by default, or 50 with a backend other than "python", which is slower to compile.
    """
    __tracebackhide__ = True
    rule_list, values = nonempty_rules(rules), _values(variables)
    tolerance, is_python = checked_tolerance(tolerance), checked_backend(backend) == "python"
    if evaluate and not is_python:
        raise TypeError("check_meaning takes evaluate= or backend=, not both")
    evaluator = evaluate or default_evaluator(backend, checked_timeout(timeout))
    cases = cases if cases is not None else 3000 if is_python else 50

    def test(case: TestCase) -> None:
        if not (evaluate or isinstance(case.start, Op)):
            raise TypeError("except on MLIR, check_meaning needs evaluate=, to compute a value")
        rewrites = list(case.rewrites(rule_list))
        if not rewrites:
            return
        before, random = case.start.root, Random(case.case_seed)
        takes_arguments, hints = _takes_two_arguments(evaluator), _constants(before)
        for run in range(_ARGUMENT_SETS):
            extra = []
            if takes_arguments:
                extra.append(_arguments(before, values, run, random, hints, not tolerance))
            try:
                expected = evaluator(before, *map(_copied, extra))
            except Undefined:
                continue
            except ToolError:  # it is not about this input
                raise
            except Exception as error:
                error.add_note(f"while evaluating the input {text_of(case.start, show)}")
                error.add_note("If it has no meaning, raise stratagem.laws.Undefined.")
                raise
            for rule, _, result in rewrites:
                case.tested.add(as_source(rule))
                try:
                    found = evaluator(result.root, *map(_copied, extra))
                    if same_value(expected, found, tolerance):
                        continue
                except Exception as error:
                    found = error
                details = {"rule": rule, "output": result}
                details |= {"with": extra[0]} if any(extra) else {}
                raise CaseFailed(details | {"value before": expected, "value after": found})
            if not any(extra):
                break
        if not case.tested:
            case.skipped_because = "were undefined"

    return search(f"{rules} keeps meaning", test, rule_list, inputs, cases, seed, show)


class _Environment(dict[Any, Any]):
    """Generates a value for each name when it is first looked up."""

    def __init__(self, draw: Callable[[], Any]) -> None:
        self.draw = draw

    def __missing__(self, name: Any) -> Any:
        value = self[name] = self.draw()
        return value


def _arguments(
    program: Any, values: Domain, run: int, random: Random, hints: Sequence[Any], is_exact: bool
) -> Any:
    def draw(domain: Domain) -> Any:
        if run < 3:  # simple values come first, to keep counterexamples readable
            return domain.common[run % len(domain.common)]
        if run < 6:  # the boundary values are at the end of the list
            return random.choice(domain.common[-3:])
        return domain.draw(random.randrange, hints)

    def argument(type_: Type) -> Any:
        if not isinstance(type_, TensorType | MemRefType):
            return draw(numbers(type_))
        if not has_numpy():
            message = f"an argument of type {type_} needs NumPy: pip install 'stratagem[numpy]'"
            raise ImportError(message, name="numpy")
        from .arrays import array

        return array(type_, run, random, hints, is_exact)

    if isinstance(program, Op):
        return tuple(map(argument, parameters(program)))
    return _Environment(lambda: draw(values))


def _copied(arguments: Any) -> Any:
    """An evaluator may write to the arrays that it is given."""
    return tuple(map(copy, arguments)) if isinstance(arguments, tuple) else arguments


def _constants(program: Any) -> list[Any]:
    found = map(constant_value, program.walk()) if isinstance(program, Op) else ()
    return [near for value in found if value is not None for near in neighbours(value)]


def _values(variables: type | Inputs) -> Domain:
    if not isinstance(variables, type):
        return Domain(examples(variables))
    known: dict[type, Domain] = {int: INTEGERS, float: FLOATS, bool: Domain((False, True))}
    if variables not in known:
        raise TypeError("variables= takes int, float, bool, a list or a Hypothesis strategy")
    return known[variables]


def _takes_two_arguments(function: Oracle) -> bool:
    try:
        taken = signature(function).parameters.values()
    except ValueError:  # a built-in without a signature
        return False
    return sum(each.kind <= Parameter.POSITIONAL_OR_KEYWORD for each in taken) > 1
