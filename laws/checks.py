"""Checks of validity, idempotence, termination and confluence."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..drivers.options import Rules
from ..ir import Handle, equivalent
from ..ir.tree.splice import RootSpliceError
from ..listeners.diff.source import Show, describe
from ..strategies import Diverged, Strategy, choice, innermost, normalize, progress
from ..strategies.budget import checked
from ..strategies.equations.equation import Equation
from ..strategies.expression import as_source
from .confluence.critical_pairs import check_critical_pairs
from .generator import Inputs
from .handles import Key, compared
from .oracles import Oracle, default_validator, same_normal_form
from .reports import Report, Vacuous
from .search import SPLICED_ROOT, CaseFailed, TestCase, run_bounded, search
from .strategy_generator import nonempty_rules


def check_valid(
    rules: Rules,
    inputs: Inputs,
    valid: Oracle | None = None,
    *,
    show: Show | None = None,
    cases: int = 1000,
    seed: int = 0,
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
            case.tested.add(as_source(rule))
            if (problem := _validation_error(is_valid, result.root)) is not None:
                raise CaseFailed({"rule": rule, "output": result, "problem": problem})

    return search(f"{rules} keeps programs valid", test, rule_list, inputs, cases, seed, show)


def _validation_error(valid: Oracle, program: Any) -> str | None:
    try:
        outcome = valid(program)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None if outcome is None or outcome else f"valid(output) is {outcome!r}"


def check_idempotent(
    rules: Rules,
    inputs: Inputs,
    *,
    key: Key | None = None,
    show: Show | None = None,
    cases: int = 1000,
    seed: int = 0,
) -> Report:
    """Check that each rule or strategy, rerun where it just fired, fails or changes nothing.

    Programs agree if they are equivalent, or with `key`, if `key(a)` and `key(b)` are.
    """
    __tracebackhide__ = True
    rule_list, view = nonempty_rules(rules), compared(key)

    def test(case: TestCase) -> None:
        for rule, place, once in case.rewrites(rule_list):
            for made in place.ir_spliced(once) or [place.ir_revisit(once)]:
                twice = case.run(rule, made, 1000)
                if twice and not equivalent(view(once), view(twice)):
                    raise CaseFailed({"rule": rule, "once": once, "twice": twice})
                if twice is not None:
                    case.tested.add(as_source(rule))

    return search(f"{rules} is idempotent", test, rule_list, inputs, cases, seed, show)


def check_ends(
    rules: Rules,
    inputs: Inputs,
    *,
    max_steps: int = 300,
    show: Show | None = None,
    cases: int = 500,
    seed: int = 0,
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
        case.tested = {as_source(rule) for rule, _, _ in case.rewrites(rule_list, max_steps)}
        for run in runs if case.tested or case.skipped_because else ():
            try:
                run_bounded(run, case.start, max_steps)
            except Diverged as error:
                firing = ", ".join(error.rules) or "nothing"
                details = {"running": run, f"still firing after {max_steps} steps": firing}
                raise CaseFailed(details) from None
            except RootSpliceError:
                case.skipped_because = SPLICED_ROOT
            except Exception as error:
                raise CaseFailed({"running": run, "raises": error}) from error

    return search(f"rewriting with {rules} ends", test, rule_list, inputs, cases, seed, show)


def check_confluent(
    rules: Rules,
    inputs: Inputs | None = None,
    *,
    max_steps: int = 100,
    assume_ends: bool = False,
    key: Key | None = None,
    show: Show | None = None,
    cases: int = 500,
    seed: int = 0,
) -> Report:
    """Check that the normal form is the same whichever rule fires first, and wherever it fires.

    If the rules terminate, this means that every order of rewrites reaches the same normal form.
    Cases that diverge are skipped. With `key`, the keys of the normal forms are compared.

    If the rules are all equations and there is no `key`, their critical pairs are examined first.
    They then need no `inputs`, but without any it passes only if the pairs show confluence, and
    raises `Vacuous` if it cannot tell. With `assume_ends`, it need not show that they terminate.
    """
    __tracebackhide__ = True
    rule_list, view = nonempty_rules(rules), compared(key)
    if inputs is None:
        if key is not None or show is not None:
            raise TypeError("key= and show= take programs, so they need inputs")
        return check_critical_pairs(rule_list, checked(max_steps), assume_ends)
    shown = None
    if key is None and all(isinstance(rule, Equation) for rule in rule_list):
        with suppress(Vacuous):
            shown = check_critical_pairs(rule_list, checked(max_steps), assume_ends)
    to_normal_form = normalize(choice(*map(progress, rule_list)))

    def test(case: TestCase) -> None:
        first: tuple[Strategy, Handle, Handle, Any] | None = None
        for rule, place, result in case.rewrites(rule_list, max_steps):
            end = case.run(to_normal_form, case.start.ir_revisit(result), max_steps)
            if not end:
                return
            case.tested.add(as_source(rule))
            if first is None:
                first = rule, place, end, view(end)
            elif not same_normal_form(first[3], view(end)):
                steps = f"{first[0]} at {describe(first[1])}", f"{rule} at {describe(place)}"
                one = {"one first step": steps[0], "its normal form": first[2]}
                raise CaseFailed(one | {"another first step": steps[1], "that normal form": end})

    try:
        return search(f"{rules} has one normal form", test, rule_list, inputs, cases, seed, show)
    except Vacuous:
        if shown is None:
            raise
        return shown
