"""The choices that fast-math flags leave to an implementation.

With `nsz`, the sign of each zero operand and result may flip. With a flag that allows another
rounding, the result may be any float. The second program must be right for all of its choices, so
they are free variables. The first needs only some choices that give the same outcome.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import z3

from ....ir import Op
from .scalars import flags
from .terms import Condition, Scalar, Term, all_of, any_of, bits_of, choose, equal, from_bits

_APPROXIMATE = frozenset(["reassoc", "arcp", "contract", "afn"])
_MAX_TWINS = 8

Evaluate: TypeAlias = Callable[[Sequence[Scalar]], list[Scalar]]


class _Use(NamedTuple):
    """One run of an op in the second program."""

    operands: Sequence[Scalar]
    results: list[Scalar]
    is_approximated: Condition


class Choices:
    """The choices of the second program."""

    def __init__(self, side: str = "second") -> None:
        self.side = side
        self.flips: list[Term] = []
        """For each zero, whether its sign flips. In `Open`, also whether an op follows a twin."""
        self.approximations: list[Term] = []
        """For each op, whether its results are arbitrary."""
        self.values: list[Term] = []
        """The variables of those arbitrary results."""
        self.uses: dict[Any, list[_Use]] = {}

    def apply(self, op: Op, operands: Sequence[Scalar], evaluate: Evaluate) -> list[Scalar]:
        on = flags(op)
        if "nsz" not in on and on.isdisjoint(_APPROXIMATE):
            return evaluate(operands)
        if op.name in ("arith.cmpf", "math.isnan", "math.isinf", "math.isfinite", "math.isnormal"):
            return evaluate(operands)
        return self.choose(op, on, operands, evaluate)

    def choose(
        self, op: Op, on: frozenset[str], operands: Sequence[Scalar], evaluate: Evaluate
    ) -> list[Scalar]:
        results = self._flipped(on, evaluate(self._flipped(on, operands)))
        is_approximated, results = self._approximated(on, operands, results)
        self.uses.setdefault(_key(op), []).append(_Use(operands, results, is_approximated))
        return results

    def _variable(self, among: list[Term], sort: Any) -> Term:
        number = len(self.flips) + len(self.approximations) + len(self.values)
        among.append(z3.Const(f"choice {number} of the {self.side}", sort))
        return among[-1]

    def _flipped(self, on: frozenset[str], values: Sequence[Scalar]) -> list[Scalar]:
        def flipped(x: Scalar) -> Scalar:
            flips = z3.And(self._variable(self.flips, z3.BoolSort()), z3.fpIsZero(x.term))
            return Scalar(z3.If(flips, z3.fpNeg(x.term), x.term), x.poison, x.nan)

        return [flipped(x) if "nsz" in on and x.nan is not None else x for x in values]

    def _approximated(
        self, on: frozenset[str], operands: Sequence[Scalar], results: list[Scalar]
    ) -> tuple[Condition, list[Scalar]]:
        if on.isdisjoint(_APPROXIMATE):
            return False, results
        is_approximated = self._variable(self.approximations, z3.BoolSort())

        def arbitrary(x: Scalar) -> Scalar:
            may_poison = not on.isdisjoint(["nnan", "ninf"])
            poison = may_poison and self._variable(self.values, z3.BoolSort())
            bits = self._variable(self.values, x.nan.sort())
            return from_bits(bits, x.term.sort(), any_of(*(y.poison for y in operands), poison))

        return is_approximated, [choose(is_approximated, arbitrary(x), x) for x in results]


class Mirrored(Choices):
    """A guess at the first program's choices: the second's for the same op, and otherwise none."""

    def __init__(self, second: Choices) -> None:
        super().__init__("first")
        self.twins = {key: list(uses) for key, uses in second.uses.items()}
        self.has_choices = False

    def choose(
        self, op: Op, on: frozenset[str], operands: Sequence[Scalar], evaluate: Evaluate
    ) -> list[Scalar]:
        self.has_choices, twins = True, self.twins.get(_key(op), [])
        for n, twin in enumerate(twins):
            if any(all(map(_is_same, operands, order)) for order in _orders(op, twin.operands)):
                twins.append(twins.pop(n))  # a repeated op takes the choices of the next twin
                return twin.results
        return evaluate(operands)


class Open(Choices):
    """The first program's choices as variables. An op may be approximated as a twin is."""

    def __init__(self, second: Choices) -> None:
        super().__init__("first")
        self.twins = second.uses

    def choose(
        self, op: Op, on: frozenset[str], operands: Sequence[Scalar], evaluate: Evaluate
    ) -> list[Scalar]:
        results = self._flipped(on, evaluate(self._flipped(on, operands)))
        for twin in self.twins.get(_key(op), [])[:_MAX_TWINS]:
            orders = _orders(op, twin.operands)
            agree = any_of(*(all_of(*map(_agree, operands, order)) for order in orders))
            follows = all_of(self._variable(self.flips, z3.BoolSort()), twin.is_approximated, agree)
            results = [choose(follows, theirs, ours) for theirs, ours in zip(twin.results, results)]
        return self._approximated(on, operands, results)[1]


def _key(op: Op) -> Any:
    return op.name, op.head.properties, op.head.types, tuple(x.type for x in op.operands)


def _orders(op: Op, operands: Sequence[Scalar]) -> list[Sequence[Scalar]]:
    return [operands, operands[::-1]] if op.traits.commutative else [operands]


def _is_same(a: Scalar, b: Scalar) -> bool:
    """Whether they are the same terms."""
    pairs = (a.term, b.term), (a.poison, b.poison), (a.nan, b.nan)
    return all(x is y or (z3.is_expr(x) and z3.is_expr(y) and x.eq(y)) for x, y in pairs)


def _agree(a: Scalar, b: Scalar) -> Condition:
    """When `b` is the same value as `a`, which is not poison."""
    same = equal(bits_of(a), bits_of(b))
    return all_of(same, z3.Not(a.poison), z3.Not(b.poison))
