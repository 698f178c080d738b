"""Subscripts as linear forms, and tests for whether two can be equal in different iterations.

Integers wrap, so the forms and the tests hold only modulo a power of two.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import gcd
from typing import TypeAlias

from attrs import frozen

from ....ir import Op, Value
from .ranges import Range, induction_var, is_within, number, width

Interval: TypeAlias = tuple[int, int]

_MAX_TRIP_COUNT = 1 << 48
"""An assumed bound on trip counts. Without it, `4096 * i` could wrap around and repeat."""

_CASTS = frozenset(
    {"arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui", "arith.trunci"}
)
_LINEAR = _CASTS | {"arith.addi", "arith.subi", "arith.muli", "arith.shli"}


@frozen
class Iteration:
    """The iteration number of an inner loop, from 0 to `last`."""

    induction_var: Value
    last: int


@frozen
class LinearForm:
    """`constant + sum(coefficient * unknown)`, modulo `modulus`."""

    terms: Mapping[Value | Iteration, int]
    constant: int
    modulus: int

    def plus(self, other: LinearForm, times: int = 1) -> LinearForm:
        modulus, terms = min(self.modulus, other.modulus), dict(self.terms)
        for unknown, coefficient in other.terms.items():
            terms[unknown] = terms.get(unknown, 0) + times * coefficient
        return LinearForm(
            {unknown: _nearest(c, modulus) for unknown, c in terms.items() if c % modulus},
            _nearest(self.constant + times * other.constant, modulus),
            modulus,
        )


def _nearest(value: int, modulus: int) -> int:
    return (value + modulus // 2) % modulus - modulus // 2


class Subscripts:
    """The linear forms of values inside loops that are to be reordered.

    `levels` lists the loops at each depth, outermost first: one for a nest, and two for fusion. The
    first induction variable at a level represents all of them.
    """

    def __init__(self, levels: Sequence[Sequence[Op]]) -> None:
        self._outermost = levels[0]
        self._ranges = [Range.of(loops[0]) for loops in levels]
        self._ivs = [induction_var(loops[0]) for loops in levels]
        self._forms = {
            induction_var(loop): _unknown(induction_var(loops[0]))
            for loops in levels
            for loop in loops
        }

    def form(self, value: Value) -> LinearForm:
        stack = [(value, False)]
        while stack:
            top, is_ready = stack.pop()
            if is_ready:
                self._forms[top] = self._derive(top)
            elif top not in self._forms:
                # Until then it is an unknown, which breaks cycles in graph regions.
                self._forms[top] = _unknown(top)
                stack += [(top, True), *((each, False) for each in self._inputs(top))]
        return self._forms[value]

    def may_equal(self, first: LinearForm, second: LinearForm, signs: Sequence[int | None]) -> bool:
        """Whether `first` in one iteration may equal `second` in another.

        For each level, a sign says whether the other iteration is later (1), the same (0), earlier
        (-1) or any (None). This applies the GCD test and Banerjee's test.
        """
        modulus = min(first.modulus, second.modulus)
        low = high = constant = second.constant - first.constant
        divisor = modulus
        for coefficient, (least, most) in self._differences(first, second, signs):
            ends = coefficient * least, coefficient * most
            low, high = low + min(ends), high + max(ends)
            divisor = gcd(divisor, coefficient if least != most else ends[0])
        return constant % divisor == 0 and high // modulus * modulus >= low

    def can_differ(self, level: int) -> bool:
        return _last_iteration(self._ranges[level]) != 0

    def varies(self, value: Value) -> bool:
        return any(is_within(value, loop) for loop in self._outermost)

    def _differences(
        self, first: LinearForm, second: LinearForm, signs: Sequence[int | None]
    ) -> list[tuple[int, Interval]]:
        """The variable part of `second - first`, as coefficients of unknowns in intervals."""
        found: list[tuple[int, Interval]] = []
        for unknown in {**first.terms, **second.terms}:
            a, b = first.terms.get(unknown, 0), second.terms.get(unknown, 0)
            if isinstance(unknown, Iteration):
                found += (-a, (0, unknown.last)), (b, (0, unknown.last))
                continue
            anything = 0, (1 << width(unknown.type)) - 1
            if unknown in self._ivs:
                level = self._ivs.index(unknown)
                range_ = self._ranges[level]
                found.append((b - a, _values(range_)))
                unit, distances = _distances(range_, signs[level])
                found.append((b * unit, distances))
            elif self.varies(unknown):
                found += (-a, anything), (b, anything)
            else:
                found.append((b - a, anything))
        return found

    def _inner_loop(self, value: Value) -> Op | None:
        """The inner loop, below all levels, of which this value is the induction variable."""
        block = None if value.op else value.block
        if block and block.parent.name == "scf.for" and value.index == 0 and self.varies(value):
            return block.parent
        return None

    def _inputs(self, value: Value) -> Sequence[Value]:
        if loop := self._inner_loop(value):
            return loop.operands[:1]
        return value.op.operands if value.op and value.op.name in _LINEAR else ()

    def _derive(self, value: Value) -> LinearForm:
        zero, op = LinearForm({}, 0, 1 << width(value.type)), value.op
        if isinstance(known := number(value), int):
            return LinearForm({}, known, zero.modulus)
        inputs = [self._forms[each] for each in self._inputs(value)]
        if loop := self._inner_loop(value):
            range_ = Range.of(loop)
            iteration = Iteration(value, _last_iteration(range_))
            return inputs[0].plus(LinearForm({iteration: _unit(range_)}, 0, zero.modulus))
        match op and op.name, inputs:
            case "arith.addi", [a, b]:
                return a.plus(b)
            case "arith.subi", [a, b]:
                return a.plus(b, -1)
            case "arith.muli", [a, b] if not (a.terms and b.terms):
                a, b = (b, a) if b.terms else (a, b)
                return LinearForm({}, 0, b.modulus).plus(a, b.constant)
            case "arith.shli", [a, _] if op and isinstance(by := number(op.operands[1]), int):
                if 0 <= by < width(value.type):
                    return zero.plus(a, 1 << by)
            case _, [a] if self.varies(value):  # a cast keeps the low bits
                return zero.plus(a)
        return _unknown(value)


def _unknown(value: Value) -> LinearForm:
    return LinearForm({value: 1}, 0, 1 << width(value.type))


def _unit(range_: Range) -> int:
    """A known divisor of the distance between any two values of the induction variable."""
    return range_.step if isinstance(range_.step, int) and range_.step > 0 else 1


def _last_iteration(range_: Range) -> int:
    """The furthest that the induction variable can be from the lower bound, in units."""
    low, high = _values(range_)
    reach = min([high - low, *(span - 1 for span in _spans(range_))])
    last = max(reach, 0) // _unit(range_)
    return min(last, _MAX_TRIP_COUNT) if isinstance(range_.step, int) else last


def _values(range_: Range) -> Interval:
    low = range_.lower if isinstance(range_.lower, int) else range_.least
    high = range_.upper - 1 if isinstance(range_.upper, int) else range_.most - 1
    return low, max(low, high)


def _distances(range_: Range, sign: int | None) -> tuple[int, Interval]:
    """A unit, and the possible distances in units between two iterations in this direction."""
    last = _last_iteration(range_)
    return _unit(range_), {None: (-last, last), 0: (0, 0), 1: (1, last), -1: (-last, -1)}[sign]


def _spans(range_: Range) -> list[int]:
    """Upper limits on `upper - lower`, recognised from the bounds that tiling produces."""
    end = None if isinstance(range_.upper, int) else range_.upper.op
    ends = [each.op for each in end.operands] if end and end.name == range_.minimum else [end]
    found = []
    for each in ends:
        if each and each.name == "arith.addi" and each.operands[0] == range_.lower:
            length = each.operands[1]
            is_clamped = length.op and length.op.name == "arith.minui"
            limits = length.op.operands if length.op and is_clamped else [length]
            found += [n for limit in limits if isinstance(n := number(limit, True), int)]
    return found
