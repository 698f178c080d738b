"""Simplifying an affine expression by writing it as a sum of terms with coefficients."""

from collections import Counter
from math import gcd
from typing import TypeAlias

from ...core.trampoline import Task, finish
from .affine import AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineSymbol, Operator

_Sum: TypeAlias = Counter[AffineExpr]
"""The coefficient of each term. That of `_ONE` is the constant."""
_ONE = AffineConstant(1)


def flattened(expr: AffineExpr) -> AffineExpr:
    flattener = _Flattener()
    try:
        return flattener.rebuilt(finish(flattener.flatten(expr)))
    except ValueError:  # A coefficient overflows, or a divisor is not positive.
        return expr


class _Flattener:
    def __init__(self) -> None:
        self.locals: dict[AffineExpr, int] = {}
        """The terms that are not variables, numbered as they are met."""

    def flatten(self, expr: AffineExpr) -> Task[_Sum]:
        total: _Sum = Counter()
        pending = [(expr, 1)]
        while pending:
            node, scale = pending.pop()
            match node:
                case AffineConstant(value):
                    total[_ONE] += scale * value
                case AffineBinary("+", lhs, rhs):
                    pending += (rhs, scale), (lhs, scale)
                case AffineBinary("*", lhs, AffineConstant(value)):
                    pending.append((lhs, AffineConstant(scale * value).value))
                case AffineBinary(kind, lhs, AffineConstant(divisor)):
                    for term, factor in self.divide(
                        kind, (yield self.flatten(lhs)), divisor
                    ).items():
                        total[term] += scale * factor
                case AffineBinary(kind, lhs, rhs):
                    lhs = self.rebuilt((yield self.flatten(lhs)))
                    rhs = self.rebuilt((yield self.flatten(rhs)))
                    total[self.local(AffineBinary(kind, lhs, rhs))] += scale
                case _:
                    total[node] += scale
        return total

    def divide(self, kind: Operator, dividend: _Sum, divisor: int) -> _Sum:
        if divisor <= 0:
            raise ValueError
        common = gcd(divisor, *dividend.values())
        reduced = Counter({term: factor // common for term, factor in dividend.items()})
        if common == divisor:
            return Counter() if kind == "mod" else reduced
        rounding = "floordiv" if kind == "mod" else kind
        quotient = self.local(AffineBinary(rounding, self.rebuilt(reduced), divisor // common))
        if kind != "mod":
            return Counter([quotient])
        dividend[quotient] -= divisor
        return dividend

    def local(self, term: AffineExpr) -> AffineExpr:
        self.locals.setdefault(term, len(self.locals))
        return term

    def rebuilt(self, total: _Sum) -> AffineExpr:
        """The sum of the dimensions, the symbols, the other terms and the constant, in order."""

        def rank(term: AffineExpr) -> tuple[int, int]:
            if isinstance(term, AffineDim | AffineSymbol):
                return term.is_symbolic, term.position
            return (3, 0) if term is _ONE else (2, self.locals[term])

        return sum((term * total[term] for term in sorted(total, key=rank)), _ONE * 0)
