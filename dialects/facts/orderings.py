"""The possible orderings of two integers, as a bit set of five outcomes."""

from .ranges import Range, full, meet, wrapped

# Two integers are equal, or else less or greater as signed, and less or greater as unsigned.
EQUAL, _LESS_LESS, _LESS_GREATER, _GREATER_LESS, _GREATER_GREATER = 1, 2, 4, 8, 16
ANY = 31
LESS = {True: _LESS_LESS | _LESS_GREATER, False: _LESS_LESS | _GREATER_LESS}
GREATER = {signed: ANY - EQUAL - less for signed, less in LESS.items()}

OUTCOMES = {"eq": EQUAL, "ne": ANY - EQUAL} | {
    letter + relation: outcomes
    for letter, signed in (("s", True), ("u", False))
    for relation, outcomes in (
        ("lt", LESS[signed]),
        ("le", LESS[signed] | EQUAL),
        ("gt", GREATER[signed]),
        ("ge", GREATER[signed] | EQUAL),
    )
}
"""The outcomes for which each predicate of `arith.cmpi` is true."""


def swapped(outcomes: int) -> int:
    """The outcomes for swapped operands."""
    outer = (outcomes & _LESS_LESS) << 3 | (outcomes & _GREATER_GREATER) >> 3
    inner = (outcomes & _LESS_GREATER) << 1 | (outcomes & _GREATER_LESS) >> 1
    return outcomes & EQUAL | outer | inner


def chained(first: int, second: int) -> int:
    """The possible orderings of a and c, given those of a and b, and of b and c."""
    if EQUAL in (first, second):
        return second if first == EQUAL else first
    found = ANY
    for strict in (*LESS.values(), *GREATER.values()):
        if not (first | second) & ~(strict | EQUAL):
            found &= strict | first & second & EQUAL
    return found


def between(a: Range, b: Range) -> int:
    """The possible orderings of a member of `a` and a member of `b`."""
    found = ANY
    for signed in True, False:
        (low, high), (least, most) = a.bounds(signed), b.bounds(signed)
        if low >= most:
            found &= ~LESS[signed]
        if high <= least:
            found &= ~GREATER[signed]
        if low > most or high < least:
            found &= ~EQUAL
    if min(a.smin, b.smin) >= 0 or max(a.smax, b.smax) < 0:  # signed and unsigned order agree
        found &= ~(_LESS_GREATER | _GREATER_LESS)
    return found


def decide(possible: int, wanted: int) -> bool | None:
    """True if all possible outcomes are in `wanted`, False if none is, and otherwise None."""
    if possible & wanted and possible & ~wanted:
        return None
    return bool(possible & wanted) if possible else None


def restricted(a: Range, outcomes: int, b: Range) -> Range | None:
    """The members of `a` that have one of these orderings with some member of `b`."""
    found: Range | None = a
    gap = 0 if outcomes & EQUAL else 1
    for signed in True, False:
        if found is None:
            break
        (low, high), (least, most) = found.bounds(signed), b.bounds(signed)
        if not outcomes & GREATER[signed]:
            high = min(high, most - gap)
        if not outcomes & LESS[signed]:
            low = max(low, least + gap)
        if gap and least == most:
            low, high = low + (low == least), high - (high == least)
        if (low, high) != found.bounds(signed):
            found = meet(found, wrapped(a.width, low, high)) if low <= high else None
    return found


def as_range(truth: bool | None) -> Range:
    return full(1) if truth is None else wrapped(1, int(truth), int(truth))
