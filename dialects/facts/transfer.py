"""Transfer functions: the range of an arith op's result, from the ranges of its operands.

Results wrap. Overflow flags are ignored, because a violation yields poison, for which any range is
correct. A division or shift that may be undefined returns the full range.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from ..arith.folds.integers import divide_toward_zero, divide_up
from .ranges import Range, full, join, narrowed, wrapped

Binary: TypeAlias = Callable[[Range, Range], Range]
_Exact: TypeAlias = Callable[[int, int], int]


def _corners(f: _Exact, width: int, a: tuple[int, int], b: tuple[int, int]) -> Range:
    """The range of a function that is monotonic in each argument, from its four corners."""
    values = f(a[0], b[0]), f(a[0], b[1]), f(a[1], b[0]), f(a[1], b[1])
    return wrapped(width, min(values), max(values))


def _reading(f: _Exact, signed: bool, a: Range, b: Range) -> Range:
    return _corners(f, a.width, a.bounds(signed), b.bounds(signed))


def _ring(f: _Exact, a: Range, b: Range) -> Range:
    return narrowed(_reading(f, True, a, b), _reading(f, False, a, b))


def _divide(f: _Exact, signed: bool, a: Range, b: Range) -> Range:
    low, high = b.bounds(signed)
    return full(a.width) if low <= 0 <= high else _reading(f, signed, a, b)


def _remainder(signed: bool, a: Range, b: Range) -> Range:
    (low, high), (least, most) = a.bounds(signed), b.bounds(signed)
    if least == most == 0:
        return full(a.width)
    if least == most and (times := divide_toward_zero(low, most)) == divide_toward_zero(high, most):
        return wrapped(a.width, low - times * most, high - times * most)
    limit = max(-least, most) - 1
    return wrapped(a.width, max(min(low, 0), -limit), min(max(high, 0), limit))


def _shift(f: _Exact, signed: bool, a: Range, b: Range) -> Range:
    if b.umax >= a.width:
        return full(a.width)
    return _corners(f, a.width, a.bounds(signed), b.bounds(False))


def _bits(a: Range) -> tuple[int, int]:
    """The bits that are set in all members, and the bits that may be set in some."""
    varying = (1 << (a.umin ^ a.umax).bit_length()) - 1
    return a.umin & ~varying, a.umin | varying


def _and(a: Range, b: Range) -> Range:
    (sure, maybe), (certain, possible) = _bits(a), _bits(b)
    return wrapped(a.width, sure & certain, min(maybe & possible, a.umax, b.umax))


def _or(a: Range, b: Range) -> Range:
    (sure, maybe), (certain, possible) = _bits(a), _bits(b)
    return wrapped(a.width, max(sure | certain, a.umin, b.umin), maybe | possible)


def _xor(a: Range, b: Range) -> Range:
    (sure, maybe), (certain, possible) = _bits(a), _bits(b)
    varying = (sure ^ maybe) | (certain ^ possible)
    return wrapped(a.width, (sure ^ certain) & ~varying, (sure ^ certain) | varying)


BINARY: dict[str, Binary] = {
    "arith.addi": partial(_ring, operator.add),
    "arith.subi": partial(_ring, operator.sub),
    "arith.muli": partial(_ring, operator.mul),
    "arith.divsi": partial(_divide, divide_toward_zero, True),
    "arith.divui": partial(_divide, operator.floordiv, False),
    "arith.floordivsi": partial(_divide, operator.floordiv, True),
    "arith.ceildivsi": partial(_divide, divide_up, True),
    "arith.ceildivui": partial(_divide, divide_up, False),
    "arith.remsi": partial(_remainder, True),
    "arith.remui": partial(_remainder, False),
    "arith.minsi": partial(_reading, min, True),
    "arith.minui": partial(_reading, min, False),
    "arith.maxsi": partial(_reading, max, True),
    "arith.maxui": partial(_reading, max, False),
    "arith.shli": partial(_shift, operator.lshift, False),
    "arith.shrsi": partial(_shift, operator.rshift, True),
    "arith.shrui": partial(_shift, operator.rshift, False),
    "arith.andi": _and,
    "arith.ori": _or,
    "arith.xori": _xor,
}

CASTS = {
    "arith.extsi": True,
    "arith.extui": False,
    "arith.trunci": True,
    "arith.index_cast": True,
    "arith.index_castui": False,
}
"""Whether each cast reads its operand as signed."""


def cast(a: Range, width: int, signed: bool) -> Range:
    found = wrapped(width, *a.bounds(signed))
    return found if width > a.width else narrowed(found, wrapped(width, *a.bounds(not signed)))


def select(condition: Range, a: Range, b: Range) -> Range:
    return join(a, b) if condition.constant is None else a if condition.constant else b
