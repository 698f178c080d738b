"""`saturate`: its arguments, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import inf, lcm
from typing import Any, Literal

from attrs import frozen

from ...ir.core.handle import Handle
from ...ir.core.scalars import from_numpy
from ...ir.tree.cursor import Cursor
from ...strategies.budget import checked
from ...strategies.core import Guarantees, Strategy, combinator, strategy
from ..options import Rules, flatten
from .library import require
from .rewrites import mentioned, usable
from .terms import Terms


@frozen
class Saturation:
    """How one run of `saturate` went."""

    limit: Literal["max_nodes", "max_iterations"] | None
    """The limit that stopped it, or None if the equations had nothing more to add."""
    iterations: int
    nodes: int
    """The size of the e-graph at the end. Data and containers count as nodes."""
    cost_before: int | Fraction
    cost_after: int | Fraction


@combinator
def saturate(
    equations: Rules,
    cost: Mapping[type, float | Fraction] | None = None,
    *,
    max_nodes: int = 10_000,
    max_iterations: int = 30,
    report: Callable[[Saturation], object] | None = None,
) -> Strategy:
    """Replace the subtree here by the cheapest that the equations show to be equal. It never fails.

    A tree costs the sum of its nodes. A node costs 1, unless its class or a base is in `cost`. If
    nothing is cheaper, it makes no edit.

    It stops with the best so far after `max_iterations`, or when the e-graph has grown by more than
    `max_nodes`. `report` is called with a `Saturation`, which says whether a limit was met.
    """
    rules = [usable(each) for each in flatten(equations)]
    if not rules:
        raise ValueError("saturate needs at least one equation")
    weigh, unit = _weights({} if cost is None else cost)
    limits = checked(max_nodes, "max_nodes"), checked(max_iterations, "max_iterations")
    if report is not None and not callable(report):
        raise TypeError(f"report= takes a function of a Saturation, not {report!r}")
    require()
    named = mentioned(rules)

    def in_units(weight: int) -> int | Fraction:
        return Fraction(weight, unit) if weight % unit else weight // unit

    def saturate(here: Handle) -> Handle:
        if not isinstance(here, Cursor):
            raise TypeError("saturate works only on Python trees")
        if here.is_vacant:
            return here
        from .run import run  # late, since it imports egglog

        terms = Terms(here.ir_shapes, weigh, named)
        found = run(here.node, terms, rules, *limits)
        # The result is measured again, since a constructor may have changed what it was given.
        before, after = (terms.costs[terms.add(tree)] for tree in (here.node, found.best))
        if report:
            costs = in_units(before), in_units(min(before, after))
            report(Saturation(found.limit, found.iterations, found.nodes, *costs))
        return here.replace(found.best) if after < before else here

    return strategy(saturate, Guarantees(local=True, infallible=True))


def _weights(cost: Mapping[Any, Any]) -> tuple[Callable[[type], int], int]:
    """The cost of a class as an integer, so that sums are exact, and the integer for 1."""
    if not isinstance(cost, Mapping):
        raise TypeError(f"cost= maps classes to numbers, as in {{Mul: 4}}, and cannot be {cost!r}")
    exact: dict[type, Fraction] = {}
    for cls, given in cost.items():
        if not isinstance(cls, type):
            raise TypeError(f"the keys of cost= are classes, not {cls!r}")
        number = from_numpy(given)
        if isinstance(number, bool) or not isinstance(number, int | float | Fraction):
            raise TypeError(f"the cost of {cls.__name__} must be a number, not {given!r}")
        if not 0 <= number < inf:
            raise ValueError(f"the cost of {cls.__name__} must be finite, 0 or more, not {given!r}")
        exact[cls] = Fraction(str(number) if isinstance(number, float) else number)
    unit = lcm(*(each.denominator for each in exact.values()))

    def weigh(cls: type) -> int:
        return int(unit * next((exact[base] for base in cls.__mro__ if base in exact), 1))

    return weigh, unit
