"""Splitting loops so that their indices need no division."""

from collections.abc import Iterable, Iterator
from math import gcd

from attrs import evolve

from .emitter import Emitter
from .indices import Offset, Quotient, Remainder
from .statements import Loop, Statement, leaves, operands, substitute


def without_divisions(body: Iterable[Statement], emitter: Emitter) -> tuple[Statement, ...]:
    """Split each loop over `i` that uses `i / n` or `i % n` into an outer and an inner loop."""

    def visit(statement: Statement) -> Statement:
        if not isinstance(statement, Loop):
            return statement
        extent = statement.counter.extent
        period = min(
            (n for n in _periods(statement) if 1 < n < extent and not extent % n), default=0
        )
        if not period:
            return evolve(statement, body=without_divisions(statement.body, emitter))
        outer, inner = emitter.counter(extent // period), emitter.counter(period)
        index = Offset.of(outer) * period + Offset.of(inner)
        inside = substitute(statement.body, statement.counter, index)
        if statement.kind == "vector":
            return visit(Loop("sequential", outer, (Loop("vector", inner, inside),)))
        return visit(Loop(statement.kind, outer, (Loop("sequential", inner, inside),)))

    return tuple(map(visit, body))


def _periods(loop: Loop) -> Iterator[int]:
    """Yield the period, in iterations of `loop`, of each division in its body."""
    for statement, _ in leaves(loop.body):
        for part in operands(statement):
            for atom in part.atoms() if isinstance(part, Offset) else ():
                if isinstance(atom, Quotient | Remainder):
                    yield atom.divisor // gcd(atom.divisor, atom.operand.factor(loop.counter))
