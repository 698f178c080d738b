"""Checks of validity, idempotence, termination and confluence."""

from __future__ import annotations

from typing import Any

from ..drivers.options import Rules
from ..ir import equivalent
from ..strategies import Diverged, choice, innermost, normalize, progress
from .generator import Inputs
from .handles import program_of
from .oracles import Oracle, default_validator, same_normal_form
from .reports import Report
from .search import CaseFailed, TestCase, run_bounded, search
from .strategy_generator import nonempty_rules


def check_valid(
    rules: Rules, inputs: Inputs, valid: Oracle | None = None, *, cases: int = 1000, seed: int = 0
) -> Report:
    """Check that each rule, wherever it fires in a valid program, produces a valid program.

    `valid(program)` rejects a program by raising, or by returning a false value other than None.
    """
    __tracebackhide__ = True
    rule_list = nonempty_rules(rules)

    def test(case: TestCase) -> None:
        is_valid = valid or default_validator(case.start)
        rewrites = list(case.rewrites(rule_list))
        if rewrites and _validation_error(is_valid, case.start.root) is not None:
            case.skipped_because = "were invalid to begin with"
            return
        for rule, _, result in rewrites:
            case.tested.add(str(rule))
            if (problem := _validation_error(is_valid, result.root)) is not None:
                raise CaseFailed({"rule": rule, "output": program_of(result), "problem": problem})

    return search(f"{rules} keeps programs valid", test, rule_list, inputs, cases, seed)


def _validation_error(valid: Oracle, program: Any) -> str | None:
    try:
        outcome = valid(program)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None if outcome is None or outcome else f"valid(output) is {outcome!r}"


def check_idempotent(rules: Rules, inputs: Inputs, *, cases: int = 1000, seed: int = 0) -> Report:
    """Check that each rule or strategy, rerun where it just fired, fails or changes nothing."""
    __tracebackhide__ = True
    rule_list = nonempty_rules(rules)

    def test(case: TestCase) -> None:
        for rule, place, once in case.rewrites(rule_list):
            twice = case.run(rule, place.ir_revisit(once), 1000)
            if twice and not equivalent(first := program_of(once), second := program_of(twice)):
                raise CaseFailed({"rule": rule, "once": first, "twice": second})
            if twice is not None:
                case.tested.add(str(rule))

    return search(f"{rules} is idempotent", test, rule_list, inputs, cases, seed)


def check_ends(
    rules: Rules, inputs: Inputs, *, max_steps: int = 300, cases: int = 500, seed: int = 0
) -> Report:
    """Check that `normalize` and `innermost` of the rules terminate within `max_steps` rewrites.

    Both are tried with the rules in the order given, and in reverse.
    """
    __tracebackhide__ = True
    rule_list = nonempty_rules(rules)
    steps = [progress(rule) for rule in rule_list]
    orders = [steps, steps[::-1]] if len(steps) > 1 else [steps]
    runs = [driver(choice(*order)) for order in orders for driver in (normalize, innermost)]

    def test(case: TestCase) -> None:
        case.tested = {str(rule) for rule, _, _ in case.rewrites(rule_list, max_steps)}
        for run in runs if case.tested or case.skipped_because else ():
            try:
                run_bounded(run, case.start, max_steps)
            except Diverged as error:
                firing = ", ".join(error.rules) or "nothing"
                details = {"running": run, f"still firing after {max_steps} steps": firing}
                raise CaseFailed(details) from None
            except Exception as error:
                raise CaseFailed({"running": run, "raises": error}) from error

    return search(f"rewriting with {rules} ends", test, rule_list, inputs, cases, seed)


def check_confluent(
    rules: Rules, inputs: Inputs, *, max_steps: int = 100, cases: int = 500, seed: int = 0
) -> Report:
    """Check that the normal form is the same whichever rule fires first, and wherever it fires.

    If the rules terminate, this means that every order of rewrites reaches the same normal form.
    Cases that diverge are skipped.
    """
    __tracebackhide__ = True
    rule_list = nonempty_rules(rules)
    to_normal_form = normalize(choice(*map(progress, rule_list)))

    def test(case: TestCase) -> None:
        first: tuple[str, Any] | None = None
        for rule, place, result in case.rewrites(rule_list, max_steps):
            end = case.run(to_normal_form, case.start.ir_revisit(result), max_steps)
            if not end:
                return
            case.tested.add(str(rule))
            step, normal = f"{rule} at {place.ir_describe()}", program_of(end)
            if first is None:
                first = step, normal
            elif not same_normal_form(first[1], normal):
                one = {"one first step": first[0], "its normal form": first[1]}
                raise CaseFailed(one | {"another first step": step, "that normal form": normal})

    return search(f"{rules} has one normal form", test, rule_list, inputs, cases, seed)
