"""Checking that rules keep programs valid, settle, end, and agree."""

from __future__ import annotations

from typing import Any

from ..drivers.options import Rules
from ..ir import equivalent
from ..strategies import Diverged, choice, innermost, normalize, progress
from .combinations import some_rules
from .generator import Inputs
from .handles import program_of
from .judges import Judge, default_validator, same_normal_form
from .reports import Report
from .search import Refuted, Trial, bounded, search


def check_valid(
    rules: Rules, inputs: Inputs, valid: Judge | None = None, *, cases: int = 1000, seed: int = 0
) -> Report:
    """Check that each rule, wherever it fires in a valid program, leaves a valid one.

    `valid(program)` rejects by raising, or by returning something false other than None.
    """
    __tracebackhide__ = True
    given = some_rules(rules)

    def test(trial: Trial) -> None:
        judge = valid or default_validator(trial.start)
        rewrites = list(trial.rewrites(given))
        if rewrites and _problem(judge, trial.start.root) is not None:
            trial.aside = "were invalid to begin with"
            return
        for rule, _, result in rewrites:
            trial.tested.add(str(rule))
            if (problem := _problem(judge, result.root)) is not None:
                raise Refuted({"rule": rule, "output": program_of(result), "problem": problem})

    return search(f"{rules} keeps programs valid", test, given, inputs, cases, seed)


def _problem(valid: Judge, program: Any) -> str | None:
    try:
        verdict = valid(program)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None if verdict is None or verdict else f"valid(output) is {verdict!r}"


def check_idempotent(rules: Rules, inputs: Inputs, *, cases: int = 1000, seed: int = 0) -> Report:
    """Check that each rule or strategy, run again where it just fired, fails or changes nothing."""
    __tracebackhide__ = True
    given = some_rules(rules)

    def test(trial: Trial) -> None:
        for rule, place, once in trial.rewrites(given):
            twice = trial.run(rule, place.ir_revisit(once), 1000)
            if twice and not equivalent(first := program_of(once), second := program_of(twice)):
                raise Refuted({"rule": rule, "once": first, "twice": second})
            if twice is not None:
                trial.tested.add(str(rule))

    return search(f"{rules} is idempotent", test, given, inputs, cases, seed)


def check_ends(
    rules: Rules, inputs: Inputs, *, max_steps: int = 300, cases: int = 500, seed: int = 0
) -> Report:
    """Check that `normalize` and `innermost` of the rules end within `max_steps` rewrites.

    Both are tried with the rules in the order given, and in reverse.
    """
    __tracebackhide__ = True
    given = some_rules(rules)
    steps = [progress(rule) for rule in given]
    orders = [steps, steps[::-1]] if len(steps) > 1 else [steps]
    runs = [driver(choice(*order)) for order in orders for driver in (normalize, innermost)]

    def test(trial: Trial) -> None:
        trial.tested = {str(rule) for rule, _, _ in trial.rewrites(given, max_steps)}
        for run in runs if trial.tested or trial.aside else ():
            try:
                bounded(run, trial.start, max_steps)
            except Diverged as error:
                still = ", ".join(error.rules) or "nothing"
                details = {"running": run, f"still firing after {max_steps} steps": still}
                raise Refuted(details) from None
            except Exception as error:
                raise Refuted({"running": run, "raises": error}) from error

    return search(f"rewriting with {rules} ends", test, given, inputs, cases, seed)


def check_confluent(
    rules: Rules, inputs: Inputs, *, max_steps: int = 100, cases: int = 500, seed: int = 0
) -> Report:
    """Check that whichever rule fires first, and wherever, the normal form is the same.

    For rules that end, that is one normal form in any order. Cases that diverge are set aside.
    """
    __tracebackhide__ = True
    given = some_rules(rules)
    finish = normalize(choice(*map(progress, given)))

    def test(trial: Trial) -> None:
        first: tuple[str, Any] | None = None
        for rule, place, result in trial.rewrites(given, max_steps):
            end = trial.run(finish, trial.start.ir_revisit(result), max_steps)
            if not end:
                return
            trial.tested.add(str(rule))
            step, normal_form = f"{rule} at {place.ir_describe()}", program_of(end)
            if first is None:
                first = step, normal_form
            elif not same_normal_form(first[1], normal_form):
                one = {"one first step": first[0], "its normal form": first[1]}
                raise Refuted(one | {"another first step": step, "that normal form": normal_form})

    return search(f"{rules} has one normal form", test, given, inputs, cases, seed)
