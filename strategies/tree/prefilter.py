"""One generated matcher for the rules of a class, from the patterns of equations and of source.

A call that fails costs several times as much as the class tests that show it will. The patterns
also say how far below a node an edit can be, and still let a rule apply there.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

from ...ir.tree.shapes import SHAPES, Shapes
from ..equations.conditions import ALWAYS, NEVER, Conditions, Scope
from ..equations.equation import Equation
from ..equations.patterns import AnyOf, Computed, variables
from ..rules import Rule
from .sources import patterns_of

Rules: TypeAlias = "tuple[Callable[[Any], Any], str, Rules] | None"
"""A rule's function, its name, and the other rules. It is quicker to loop over than a tuple."""

Prefilter: TypeAlias = Callable[[Any], Rules]
"""Returns a class's rules, starting at the first that might apply to a node."""


class _Tests(NamedTuple):
    might_apply: str
    looks_far: str
    """If the rule has failed: whether an edit below `reach` might change that."""
    reach: int


def make_prefilter(
    cls: type, admitted: Sequence[Rule], rules: Rules, shapes: Shapes = SHAPES
) -> tuple[Prefilter | None, Callable[[Any], bool] | None, int]:
    """Return the prefilter, a test called `looks_far`, and the depth that they read to: `reach`.

    If the prefilter rejects every rule at a node, or they all fail and `looks_far` is false, then
    no edit below `reach` can change that. Each of the two is None if it would not help.
    """
    scope, rest = Scope(shapes), rules
    lines: list[str] = []
    scope["has_children"] = partial(_has_children, shapes)
    tests = [_tests(rule, cls, scope) for rule in admitted]
    while rest is not None and (test := tests[len(lines)].might_apply) != ALWAYS:
        lines += [f"    if {test}: return {scope.name(rest)}"]
        rest = rest[2]
    prefilter = looks_far = None
    if lines:
        lines = ["try:", *lines, "except AttributeError:", f"    return {scope.name(rules)}"]
        prefilter = scope.compile("prefilter(node)", [*lines, f"return {scope.name(rest)}"])
    if any(each.looks_far != each.might_apply for each in tests):
        far = " or ".join(each.looks_far for each in tests)
        lines = ["try:", f"    return {far}", "except AttributeError:", "    return True"]
        looks_far = scope.compile("looks_far(node)", lines)
    return prefilter, looks_far, max((each.reach for each in tests), default=0)


def _tests(rule: Rule, cls: type, scope: Scope) -> _Tests:
    tests = _Tests(ALWAYS, ALWAYS, 0)
    if isinstance(rule, Equation):
        tests = _equation_tests(rule, cls, scope)
    elif isinstance(rule.function, FunctionType) and (found := patterns_of(rule.function)):
        read = Conditions(scope, AnyOf(tuple(found)), cls, is_cautious=True)
        tests = _Tests(read.test, read.test, read.reach)
    if rule.depth is None:
        return tests
    # The fields of the lowest nodes that it reads hold places too.
    return _Tests(tests.might_apply, NEVER, max(tests.reach, rule.depth + 1))


def _equation_tests(equation: Equation, cls: type, scope: Scope) -> _Tests:
    cases = [Conditions(scope, variant, cls) for variant in equation.variants]
    judges = [each for each in (equation.guard, equation.right) if isinstance(each, Computed)]
    judged, far = [name for each in judges for name in variables(each)], []
    for case in cases:
        if case.repeats or not case.is_exact:
            far.append(case.near)
        elif judged:
            deep = " or ".join(f"has_children({case.places[name]})" for name in judged)
            far.append(f"{case.near} and ({deep})")
    might_apply = " or ".join(case.near for case in cases)
    return _Tests(might_apply, " or ".join(far) or NEVER, max(case.reach for case in cases))


def _has_children(shapes: Shapes, value: Any) -> bool:
    shape = shapes[type(value)]
    return shape is not None and any(shapes[type(part)] for part in shape.split(value))
