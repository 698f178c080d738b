"""The meaning of the integer ops, by their names in arith and math. On terms, `<` is signed."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import z3
from z3 import UGE, UGT, ULE, ULT, If, LShR, SignExt, SRem, UDiv, URem, ZeroExt

from .terms import Condition, Scalar, Term, all_of, any_of, bit, decided, not_, uninterpreted


def _division(divide: Any, by_itself: int) -> Callable[[Term, Term], Term]:
    """Z3 is slow to see x / x and 0 / x. If x is 0 they are undefined, so any value will do."""

    def value(a: Term, b: Term) -> Term:
        if a.eq(b):
            return z3.BitVecVal(by_itself, a.size())
        return a if z3.is_bv_value(a) and a.as_long() == 0 else divide(a, b)

    return value


_divsi, _divui = _division(operator.truediv, 1), _division(UDiv, 1)
_remsi, _remui = _division(SRem, 0), _division(URem, 0)


def _rounded(a: Term, b: Term, step: int) -> Term:
    """The signed quotient, rounded up if `step` is 1, and down if it is -1."""
    is_positive, quotient = (a < 0) == (b < 0), _divsi(a, b)
    return If(z3.And(_remsi(a, b) != 0, is_positive == (step > 0)), quotient + step, quotient)


def _halves(extend: Any, a: Term, b: Term) -> tuple[Term, Term]:
    n = a.size()
    return a * b, z3.Extract(2 * n - 1, n, extend(n, a) * extend(n, b))


def _digits(a: Term) -> list[Term]:
    return [z3.Extract(n, n, a) for n in range(a.size())]


def _zeros(digits: list[Term]) -> Term:
    """How many of the digits come before the first 1."""
    count = z3.BitVecVal(len(digits), len(digits))
    for n, digit in reversed(list(enumerate(digits))):
        count = If(digit == 1, z3.BitVecVal(n, len(digits)), count)
    return count


VALUES: dict[str, Callable[..., Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": _divsi,
    "divui": _divui,
    "remsi": _remsi,
    "remui": _remui,
    "ceildivsi": lambda a, b: _rounded(a, b, 1),
    "floordivsi": lambda a, b: _rounded(a, b, -1),
    "ceildivui": lambda a, b: If(_remui(a, b) == 0, _divui(a, b), _divui(a, b) + 1),
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": operator.lshift,
    "shrsi": operator.rshift,
    "shrui": LShR,
    "maxsi": lambda a, b: If(a < b, b, a),
    "minsi": lambda a, b: If(a < b, a, b),
    "maxui": lambda a, b: If(ULT(a, b), b, a),
    "minui": lambda a, b: If(ULT(a, b), a, b),
    "addui_extended": lambda a, b: (a + b, bit(ULT(a + b, a))),
    "mulsi_extended": lambda a, b: _halves(SignExt, a, b),
    "mului_extended": lambda a, b: _halves(ZeroExt, a, b),
    "absi": lambda a: If(a < 0, -a, a),
    "ctlz": lambda a: _zeros(_digits(a)[::-1]),
    "cttz": lambda a: _zeros(_digits(a)),
    "ctpop": lambda a: reduce(operator.add, (ZeroExt(a.size() - 1, x) for x in _digits(a))),
    "ipowi": lambda a, b: uninterpreted("ipowi", a.sort(), a, b),
}

RESIZES = {
    **dict.fromkeys(["extsi", "trunci", "index_cast"], SignExt),
    **dict.fromkeys(["extui", "index_castui"], ZeroExt),
}
"""How each cast extends, if the result is wider."""

PREDICATES: dict[str, Callable[[Term, Term], Condition]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "ult": ULT,
    "ule": ULE,
    "ugt": UGT,
    "uge": UGE,
}


def resize(extend: Any, a: Term, width: int) -> Term:
    return extend(width - a.size(), a) if width >= a.size() else z3.Extract(width - 1, 0, a)


def _overflows(function: Any, extend: Any) -> Callable[..., Condition]:
    def differs(result: Term, a: Term, b: Term) -> Condition:
        n = a.size() if function is operator.mul else 1
        return extend(n, result) != function(extend(n, a), extend(n, b))

    return differs


POISON: dict[tuple[str, str | None], Callable[..., Condition]] = {
    **{(name, None): lambda r, a, b: UGE(b, a.size()) for name in ("shli", "shrsi", "shrui")},
    **{(name, "nsw"): _overflows(VALUES[name], SignExt) for name in ("addi", "subi", "muli")},
    **{(name, "nuw"): _overflows(VALUES[name], ZeroExt) for name in ("addi", "subi", "muli")},
    ("shli", "nsw"): lambda r, a, b: r >> b != a,
    ("shli", "nuw"): lambda r, a, b: LShR(r, b) != a,
    ("trunci", "nsw"): lambda r, a: resize(SignExt, r, a.size()) != a,
    ("trunci", "nuw"): lambda r, a: resize(ZeroExt, r, a.size()) != a,
    ("divsi", "exact"): lambda r, a, b: _remsi(a, b) != 0,
    ("divui", "exact"): lambda r, a, b: _remui(a, b) != 0,
    ("shrsi", "exact"): lambda r, a, b: r << b != a,
    ("shrui", "exact"): lambda r, a, b: r << b != a,
}
"""When an op is poison, always or with a flag. Each takes the result and then the operands."""


def _bad_divisor(a: Scalar, b: Scalar) -> Condition:
    return any_of(b.poison, decided(b.term == 0, b.term))


def _bad_signed_division(a: Scalar, b: Scalar) -> Condition:
    is_least = decided(a.term == 1 << a.term.size() - 1, a.term)
    overflows = all_of(not_(a.poison), is_least, decided(b.term == -1, b.term))
    return any_of(_bad_divisor(a, b), overflows)


UNDEFINED: dict[str, Callable[..., Condition]] = {
    **dict.fromkeys(["divui", "ceildivui", "remui"], _bad_divisor),
    **dict.fromkeys(["divsi", "ceildivsi", "floordivsi", "remsi"], _bad_signed_division),
    "ipowi": lambda a, b: all_of(not_(a.poison), not_(b.poison), a.term == 0, b.term < 0),
}
"""When an op has undefined behaviour."""
