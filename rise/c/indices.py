"""Index arithmetic, simplified using the ranges of the loop counters.

An index is a constant plus multiples of atoms. Atoms, and the operands of any division that
remains, are never negative, so C's `/` and `%` agree with Python's `//` and `%`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import gcd

from attrs import frozen


@frozen
class Counter:
    """A variable that ranges from 0 up to, but not including, `extent`."""

    number: int
    extent: int


@frozen
class Quotient:
    operand: Offset
    divisor: int


@frozen
class Remainder:
    operand: Offset
    divisor: int


@frozen
class Clamped:
    """`operand`, clamped to the range from 0 to `last` inclusive."""

    operand: Offset
    last: int


Atom = Counter | Quotient | Remainder | Clamped


@frozen(cache_hash=True)
class Offset:
    """`constant + factor * atom + ...`, with the largest factor first."""

    constant: int = 0
    terms: tuple[tuple[Atom, int], ...] = ()

    @staticmethod
    def of(atom: Atom) -> Offset:
        return Offset(0, ((atom, 1),))

    def __add__(self, other: Offset | int) -> Offset:
        if isinstance(other, int):
            return Offset(self.constant + other, self.terms)
        return _sum(self.constant + other.constant, self.terms + other.terms)

    def __mul__(self, factor: int) -> Offset:
        return _sum(self.constant * factor, ((atom, k * factor) for atom, k in self.terms))

    def __sub__(self, other: Offset | int) -> Offset:
        return self + other * -1

    def __floordiv__(self, divisor: int) -> Offset:
        return self._divide(divisor)[0]

    def __mod__(self, divisor: int) -> Offset:
        return self._divide(divisor)[1]

    def _divide(self, divisor: int) -> tuple[Offset, Offset]:
        whole, rest = self._separate(divisor)
        low, high = rest.bounds()
        if low // divisor == high // divisor:
            return whole + low // divisor, rest - low // divisor * divisor
        # (g*a + b) / (g*d) is a / d when 0 <= b < g.
        for common in sorted({gcd(k, divisor) for _, k in rest.terms} - {1}, reverse=True):
            coarse, fine = rest._separate(common)
            if fine.within(common):
                quotient, remainder = coarse._divide(divisor // common)
                return whole + quotient, remainder * common + fine
        return whole + Offset.of(Quotient(rest, divisor)), Offset.of(Remainder(rest, divisor))

    def _separate(self, divisor: int) -> tuple[Offset, Offset]:
        """Return `whole` and `rest` such that this equals `whole * divisor + rest`."""
        whole = tuple((atom, k // divisor) for atom, k in self.terms if k % divisor == 0)
        rest = tuple((atom, k) for atom, k in self.terms if k % divisor)
        return Offset(self.constant // divisor, whole), Offset(self.constant % divisor, rest)

    def clamp(self, last: int) -> Offset:
        """Clamp to the range from 0 to `last` inclusive."""
        low, high = self.bounds()
        if high <= 0 or low >= last or last == 0:
            return Offset(0 if high <= 0 else last)
        return self if self.within(last + 1) else Offset.of(Clamped(self, last))

    def bounds(self) -> tuple[int, int]:
        """Return inclusive lower and upper bounds."""
        extremes = [k * _largest(atom) for atom, k in self.terms]
        return (
            self.constant + sum(extreme for extreme in extremes if extreme < 0),
            self.constant + sum(extreme for extreme in extremes if extreme > 0),
        )

    def within(self, extent: int) -> bool:
        """Whether this is always a valid index into an array of length `extent`."""
        low, high = self.bounds()
        return low >= 0 and high < extent

    def factor(self, counter: Counter) -> int:
        return dict(self.terms).get(counter, 0)

    def stride(self, counter: Counter) -> int | None:
        """Return how much this changes per step of `counter`, or None if that is not constant."""
        for atom, _ in self.terms:
            if not isinstance(atom, Counter) and counter in atom.operand.atoms():
                return None
        return self.factor(counter)

    def atoms(self) -> Iterator[Atom]:
        """Yield every atom, including nested ones."""
        for atom, _ in self.terms:
            yield atom
            if not isinstance(atom, Counter):
                yield from atom.operand.atoms()

    def substitute(self, counter: Counter, value: Offset) -> Offset:
        """Substitute `value` for `counter`, and simplify."""
        total = Offset(self.constant)
        for atom, k in self.terms:
            match atom:
                case Counter():
                    part = value if atom == counter else Offset.of(atom)
                case Quotient(operand, divisor):
                    part = operand.substitute(counter, value) // divisor
                case Remainder(operand, divisor):
                    part = operand.substitute(counter, value) % divisor
                case Clamped(operand, last):
                    part = operand.substitute(counter, value).clamp(last)
            total += part * k
        return total


def _largest(atom: Atom) -> int:
    match atom:
        case Counter(_, extent):
            return extent - 1
        case Quotient(operand, divisor):
            return operand.bounds()[1] // divisor
        case Remainder(_, divisor):
            return divisor - 1
        case Clamped(_, last):
            return last


def _sum(constant: int, terms: Iterable[tuple[Atom, int]]) -> Offset:
    factors: dict[Atom, int] = {}
    for atom, k in terms:
        factors[atom] = factors.get(atom, 0) + k
    for atom, k in factors.items():
        if k and isinstance(atom, Remainder):
            quotient = Quotient(atom.operand, atom.divisor)
            if factors.get(quotient) == k * atom.divisor:  # x/d*d + x%d is x
                others = (term for term in factors.items() if term[0] not in (atom, quotient))
                return _sum(constant, others) + atom.operand * k
    kept = (term for term in factors.items() if term[1])
    return Offset(constant, tuple(sorted(kept, key=lambda term: (-term[1], repr(term[0])))))
