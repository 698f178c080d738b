"""An equation as a Python function, which does what `match` and `build` would."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ...ir.tree.shapes import ALL_SHAPES
from .building import build
from .classes import construct, keyword_of
from .conditions import ALWAYS, Conditions, Scope
from .patterns import Computed, Items, Literal, Node, Pattern, Rest, Variable, height

if TYPE_CHECKING:
    from .equation import Equation

_TALLEST = 40
"""Python limits how deeply the source for a right side can nest."""


class Case:
    """The source for one of an equation's `variants`: `loads`, `checks`, and then `value`."""

    def __init__(self, equation: Equation, conditions: Conditions) -> None:
        self.scope, self.test = conditions.scope, conditions.test
        self.is_exact = conditions.is_exact and height(equation.right) <= _TALLEST
        self.names = {name: f"bound{at}" for at, name in enumerate(conditions.places)}
        self.loads = [f"{self.names[name]} = {at}" for name, at in conditions.places.items()]
        checks = [f"same({a}, {b})" for a, b in conditions.repeats]
        if self.is_exact and equation.guard is not None:
            checks.append(self.value(equation.guard))
        self.checks = " and ".join(checks) or ALWAYS

    def value(self, pattern: Pattern) -> str:
        name = self.scope.name
        match pattern:
            case Variable(variable):
                return self.names[variable]
            case Rest(variable):
                return f"*{self.names[variable]}"
            case Literal(value) if ALL_SHAPES[type(value)] is None:
                return name(value)
            case Items(kind, items):
                return f"{name(kind)}([{self._each(items)}])"
            case Computed(function, arguments):
                return f"{name(function)}({self._each(arguments)})"
            case Node(cls, fields, None) if takes_in_order(cls, [field for field, _ in fields]):
                return f"{name(cls)}({self._each(part for _, part in fields)})"
            case Node(cls, fields, None):
                values = ", ".join(f"{name(field)}: {self.value(part)}" for field, part in fields)
                return f"{name(construct)}({name(cls)}, {{{values}}})"
        bound = ", ".join(f"{name(variable)}: {local}" for variable, local in self.names.items())
        return f"{name(build)}({name(pattern)}, {{{bound}}})"

    def _each(self, patterns: Iterable[Pattern]) -> str:
        return ", ".join(map(self.value, patterns))


def takes_in_order(cls: Any, names: list[str]) -> bool:
    """Whether these are the first fields that its constructor takes."""
    code = getattr(cls.__new__ if cls.__init__ is object.__init__ else cls.__init__, "__code__", 0)
    first = list(code.co_varnames[1 : code.co_argcount]) if code else []  # type: ignore[union-attr]
    return first[: len(names)] == [keyword_of(cls, name) for name in names]


def compiled(equation: Equation) -> Callable[[Any], Any]:
    scope, lines = Scope(), []
    cases = [Case(equation, Conditions(scope, variant)) for variant in equation.variants]
    for case in cases:
        lines += ["try:", f"    if fits := {case.test}:"]
        lines += [f"        {line}" for line in (case.is_exact and case.loads) or ["pass"]]
        lines += ["except AttributeError:", "    fits = False"]
        if case.is_exact:
            lines += [f"if fits and {case.checks}: return {case.value(equation.right)}"]
        else:
            lines += [f"if fits: return {scope.name(equation.rewrite)}(node)"]
    return scope.compile("rewrite(node)", lines)
