"""Affine expressions, which are simplified on construction by the same rules as in MLIR."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import gcd
from threading import RLock
from typing import Any, Literal, NoReturn, Self, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from ...core.trampoline import Task, finish

T = TypeVar("T")

Operator: TypeAlias = Literal["+", "*", "floordiv", "ceildiv", "mod"]
Namer: TypeAlias = "Callable[[AffineDim | AffineSymbol], str]"

_MIN = -(1 << 63)
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
    "mod": operator.mod,
}
_table: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()
_lock = RLock()


class AffineExpr:
    """An `AffineDim`, `AffineSymbol`, `AffineConstant` or `AffineBinary`.

    Combine expressions and integers with `+`, `-`, `*`, `%`, `//` (floordiv) and `ceildiv`. A
    product of two dimensions, or a division by one, raises `ValueError`. Equal expressions are the
    same object.
    """

    is_symbolic: bool
    """Whether it has no dimension."""
    known_divisor: int
    """A number that divides its every value."""

    @classmethod
    def _intern(cls, is_symbolic: bool, known_divisor: int, **fields: object) -> Self:
        with _lock:
            found: Self | None = _table.get(key := (cls, *fields.values()))
            if found is None:
                found = _table[key] = object.__new__(cls)
                vars(found).update(fields, is_symbolic=is_symbolic, known_divisor=known_divisor)
        return found

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return finish(_add(self, as_expr(other)))

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return _multiply(self, as_expr(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -as_expr(other)

    def __rsub__(self, other: int) -> AffineExpr:
        return as_expr(other) - self

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return AffineBinary("floordiv", self, other)

    def __rfloordiv__(self, other: int) -> AffineExpr:
        return AffineBinary("floordiv", other, self)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return AffineBinary("mod", self, other)

    def __rmod__(self, other: int) -> AffineExpr:
        return AffineBinary("mod", other, self)

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        """The quotient, rounded up."""
        return AffineBinary("ceildiv", self, other)

    def walk(self) -> Iterator[AffineExpr]:
        """Each distinct subexpression, operands first and from left to right."""
        seen: set[AffineExpr] = set()
        pending = [(self, False)]
        while pending:
            node, is_ready = pending.pop()
            if is_ready:
                yield node
            elif node not in seen:
                seen.add(node)
                pending.append((node, True))
                if isinstance(node, AffineBinary):
                    pending += (node.rhs, False), (node.lhs, False)

    def terms(self) -> list[AffineExpr]:
        """The operands of a sum of any length. Any other expression is its own only term."""
        found, pending = [], [self]
        while pending:
            match pending.pop():
                case AffineBinary("+", lhs, rhs):
                    pending += rhs, lhs
                case term:
                    found.append(term)
        return found

    @property
    def is_pure_affine(self) -> bool:
        """Whether it multiplies and divides only by constants."""
        products = (n for n in self.walk() if isinstance(n, AffineBinary) and n.kind != "+")
        return all(isinstance(node.rhs, AffineConstant) for node in products)

    def replace(self, replacements: Mapping[Any, AffineExpr | int]) -> AffineExpr:
        """Replace subexpressions, all at once: `e.replace({d0: d1, d1: d0 + 1})`."""
        new: dict[AffineExpr, AffineExpr] = {}
        for node in self.walk():
            if node in replacements or not isinstance(node, AffineBinary):
                new[node] = as_expr(replacements.get(node, node))
            else:
                new[node] = AffineBinary(node.kind, new[node.lhs], new[node.rhs])
        return new[self]

    def substitute(
        self, dims: Sequence[AffineExpr | int] = (), symbols: Sequence[AffineExpr | int] = ()
    ) -> AffineExpr:
        """Replace dimensions and symbols by position. Those past the end of a list stay."""
        return self.replace(by_position(dims, symbols))

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> int:
        """The value, in unbounded integers.

        Raises `ArithmeticError` where it is undefined: for a division by zero, and for `mod` by a
        number that is not positive.
        """
        values: dict[AffineExpr, int] = {}
        for node in self.walk():
            match node:
                case AffineConstant(value):
                    values[node] = value
                case AffineDim(position) if position < len(dims):
                    values[node] = operator.index(dims[position])
                case AffineSymbol(position) if position < len(symbols):
                    values[node] = operator.index(symbols[position])
                case AffineBinary("mod", _, rhs) if values[rhs] < 0:
                    raise ArithmeticError(f"'mod' by {values[rhs]} is undefined")
                case AffineBinary(kind, lhs, rhs):
                    values[node] = _ARITHMETIC[kind](values[lhs], values[rhs])
                case _:
                    raise ValueError(f"no value was given for {node}")
        return values[self]

    def simplify(self) -> AffineExpr:
        """Collect like terms and cancel common factors, as MLIR's `simplifyAffineExpr` does.

        A product with a symbol, or a division by one, counts as one term. The expression is
        returned unchanged if a coefficient would not fit in 64 bits.
        """
        from .affine_flattening import flattened

        return flattened(self)

    def format(self, name: Namer = str) -> str:
        """Text that reads back as this expression. `name` spells each dimension and symbol.

        It is MLIR's text, except where MLIR would read its own text as another expression: there
        `a + (b + c)` keeps its parentheses, and -2**63 is written as a difference.
        """
        return _text(self.as_read(), name, exact=True)

    def as_read(self) -> AffineExpr:
        """The expression with sums grouped to the left, if that leaves MLIR's text the same."""
        sums = (node for node in self.walk() if isinstance(node, AffineBinary) and node.kind == "+")
        if not any(_is_sum(node.rhs) for node in sums):
            return self
        regrouped = finish(_regrouped(self))
        return regrouped if str(regrouped) == str(self) else self

    def __str__(self) -> str:
        return _text(self, str, exact=False)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        # A flat list, because pickle would recurse on the operands.
        at = {node: position for position, node in enumerate(self.walk())}
        return _unpickle, (
            [
                (node.kind, at[node.lhs], at[node.rhs])
                if isinstance(node, AffineBinary)
                else (type(node), next(iter(vars(node).values())))
                for node in at
            ],
        )


class AffineDim(AffineExpr):
    """A dimension: `AffineDim(0)` is `d0`."""

    __match_args__ = ("position",)
    position: int

    def __new__(cls, position: int) -> Self:
        return cls._intern(False, 1, position=_checked(position, 0, "the position"))

    def __str__(self) -> str:
        return f"d{self.position}"


class AffineSymbol(AffineExpr):
    """A symbol: `AffineSymbol(0)` is `s0`."""

    __match_args__ = ("position",)
    position: int

    def __new__(cls, position: int) -> Self:
        return cls._intern(True, 1, position=_checked(position, 0, "the position"))

    def __str__(self) -> str:
        return f"s{self.position}"


class AffineConstant(AffineExpr):
    """A signed 64-bit integer."""

    __match_args__ = ("value",)
    value: int

    def __new__(cls, value: int) -> Self:
        value = _checked(value, _MIN, "the constant")
        return cls._intern(True, abs(value), value=value)


class AffineBinary(AffineExpr):
    """`lhs kind rhs`. A constant operand is on the right, and `a - b` is `a + b * -1`.

    The constructor simplifies, so it may return an expression of another class.
    """

    __match_args__ = ("kind", "lhs", "rhs")
    kind: Operator
    lhs: AffineExpr
    rhs: AffineExpr

    def __new__(  # type: ignore[misc]
        cls, kind: Operator, lhs: AffineExpr | int, rhs: AffineExpr | int
    ) -> AffineExpr:
        lhs, rhs = as_expr(lhs), as_expr(rhs)
        if kind not in _ARITHMETIC:
            raise ValueError(f"the kind must be one of {', '.join(_ARITHMETIC)}, not {kind!r}")
        if kind in ("+", "*"):
            return lhs + rhs if kind == "+" else lhs * rhs
        if not rhs.is_symbolic:
            raise ValueError(f"non-affine expression: '{kind}' by a dimension")
        if not isinstance(rhs, AffineConstant):
            return _node(kind, lhs, rhs)
        return _modulo(lhs, rhs.value) if kind == "mod" else finish(_divide(kind, lhs, rhs.value))


def as_expr(value: AffineExpr | int) -> AffineExpr:
    return value if isinstance(value, AffineExpr) else AffineConstant(value)


def by_position(dims: Sequence[T], symbols: Sequence[T]) -> dict[AffineExpr, T]:
    """The items of two lists, keyed by `d0`, `d1`, ... and by `s0`, `s1`, ..."""
    keys = [*map(AffineDim, range(len(dims))), *map(AffineSymbol, range(len(symbols)))]
    return dict(zip(keys, [*dims, *symbols]))


def _checked(number: int, low: int, what: str) -> int:
    if not low <= (number := int(operator.index(number))) < -_MIN:
        raise ValueError(f"{what} is out of range")
    return number


def _unpickle(steps: list[tuple[Any, ...]]) -> AffineExpr:
    made: list[AffineExpr] = []
    for head, *rest in steps:
        made.append(_node(head, *(made[at] for at in rest)) if head in _ARITHMETIC else head(*rest))
    return made[-1]


# Simplification


def _node(kind: Operator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """The expression as it is, except that two variables that commute are put in order."""
    variables = AffineDim, AffineSymbol
    if kind in ("+", "*") and isinstance(lhs, variables) and isinstance(rhs, variables):
        lhs, rhs = sorted((lhs, rhs), key=lambda each: (each.is_symbolic, each.position))
    left, right = lhs.known_divisor, rhs.known_divisor
    if kind == "*":
        divisor = left * right if left * right <= -_MIN else 1
    elif kind in ("+", "mod"):
        divisor = gcd(left, right)
    else:
        is_exact = isinstance(rhs, AffineConstant) and right and left % right == 0
        divisor = left // right if is_exact else 1
    is_symbolic = lhs.is_symbolic and rhs.is_symbolic
    return AffineBinary._intern(is_symbolic, divisor, kind=kind, lhs=lhs, rhs=rhs)


def _folded(kind: Operator, lhs: int, rhs: int) -> AffineExpr:
    """An operation on constants. It stays as it is if the result overflows."""
    value = _ARITHMETIC[kind](lhs, rhs)
    fits = value == _wrapped(value)
    return AffineConstant(value) if fits else _node(kind, as_expr(lhs), as_expr(rhs))


def _wrapped(value: int) -> int:
    return (value - _MIN) % (1 << 64) + _MIN


def _is_sum(expr: AffineExpr) -> bool:
    return isinstance(expr, AffineBinary) and expr.kind == "+"


def _scaled(expr: AffineExpr) -> tuple[AffineExpr, int]:
    """The expression as a term and its coefficient."""
    match expr:
        case AffineBinary("*", term, AffineConstant(coefficient)):
            return term, coefficient
    return expr, 1


def _add(lhs: AffineExpr, rhs: AffineExpr) -> Task[AffineExpr]:
    simpler: AffineExpr | None = yield _simpler_sum(lhs, rhs)
    return simpler or _node("+", lhs, rhs)


def _simpler_sum(lhs: AffineExpr, rhs: AffineExpr) -> Task[Any]:
    """`lhs + rhs` by the first rule that applies, or None."""
    match lhs, rhs:
        case AffineConstant(a), AffineConstant(b):
            return AffineConstant(a + b) if a + b == _wrapped(a + b) else None
        case _ if isinstance(lhs, AffineConstant) or (lhs.is_symbolic and not rhs.is_symbolic):
            return (yield _add(rhs, lhs))
        case _, AffineConstant(0):
            return lhs
        case AffineBinary("+", x, AffineConstant(a)), AffineConstant(b):
            return (yield _add(x, as_expr(_wrapped(a + b))))
    (x, a), (y, b) = _scaled(lhs), _scaled(rhs)
    if x is y:
        return x * _wrapped(a + b)
    match lhs, rhs:
        case AffineBinary("+", x, AffineConstant() as constant), _:
            return (yield _add((yield _add(x, rhs)), constant))
        # x - (x floordiv q) * q = x mod q, for a symbolic q and then for a constant
        case _, AffineBinary("*", AffineBinary("*", AffineBinary("floordiv", x, q), factor)):
            return x % q if b == -1 and x is lhs and q is factor else None
        case _, AffineBinary("*", AffineBinary("floordiv", x, q)):
            if x is lhs and isinstance(q, AffineConstant) and q.value == -b > 0:
                return x % q
            if isinstance(lhs, AffineBinary) and lhs.kind == "+":
                last = yield _simpler_sum(lhs.rhs, rhs)
                return last and (yield _add(lhs.lhs, last))
    return None


def _multiply(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    if not (lhs.is_symbolic or rhs.is_symbolic):
        raise ValueError("non-affine expression: '*' by a dimension")
    match lhs, rhs:
        case AffineConstant(a), AffineConstant(b):
            return _folded("*", a, b)
        case _ if isinstance(lhs, AffineConstant) or not rhs.is_symbolic:
            return rhs * lhs
        case _, AffineConstant(0 | 1 as b):
            return lhs if b else rhs
        case AffineBinary("*", x, AffineConstant(a)), AffineConstant(b):
            return x * _wrapped(a * b)
        case AffineBinary("*", x, AffineConstant(a)), _:
            return x * rhs * a
    return _node("*", lhs, rhs)


def _divide(kind: Operator, lhs: AffineExpr, divisor: int) -> Task[AffineExpr]:
    match lhs:
        case _ if divisor in (0, 1):
            return lhs if divisor else _node(kind, lhs, as_expr(0))
        case AffineConstant(value):
            return _folded(kind, value, divisor)
        case AffineBinary("*", x, AffineConstant(factor)) if factor % divisor == 0:
            return x * _wrapped(factor // divisor)
        case AffineBinary("+", x, y) if kind == "floordiv":
            if x.known_divisor % divisor == 0 or y.known_divisor % divisor == 0:
                first: AffineExpr = yield _divide(kind, x, divisor)
                second: AffineExpr = yield _divide(kind, y, divisor)
                return first + second
    return _node(kind, lhs, as_expr(divisor))


def _modulo(lhs: AffineExpr, divisor: int) -> AffineExpr:
    while divisor > 0:
        match lhs:
            case AffineConstant(value):
                return AffineConstant(value % divisor)
            case _ if lhs.known_divisor % divisor == 0:
                return AffineConstant(0)
            case AffineBinary("+", x, y) if x.known_divisor % divisor == 0:
                lhs = y
            case AffineBinary("+", x, y) if y.known_divisor % divisor == 0:
                lhs = x
            case AffineBinary("mod", x, AffineConstant(inner)) if inner > 0 == inner % divisor:
                lhs = x
            case _:
                break
    return _node("mod", lhs, as_expr(divisor))


# Printing


def _regrouped(expr: AffineExpr) -> Task[AffineExpr]:
    if not isinstance(expr, AffineBinary):
        return expr
    first, *rest = expr.terms() if expr.kind == "+" else (expr.lhs, expr.rhs)
    total: AffineExpr = yield _regrouped(first)
    for operand in rest:
        total = AffineBinary(expr.kind, total, (yield _regrouped(operand)))
    return total


def _text(expr: AffineExpr, name: Namer, exact: bool) -> str:
    out: list[str] = []
    pending: list[AffineExpr | str] = [expr]
    while pending:
        match part := pending.pop():
            case AffineBinary():
                pending += reversed(_parts(part, exact))
            case AffineDim() | AffineSymbol():
                out.append(name(part))
            case AffineConstant(value):
                out.append(f"({value + 1} - 1)" if exact and value == _MIN else str(value))
            case str():
                out.append(part)
    return "".join(out)


def _parts(expr: AffineBinary, exact: bool) -> list[AffineExpr | str]:
    def enclosed(operand: AffineExpr, wanted: bool = True) -> list[AffineExpr | str]:
        return ["(", operand, ")"] if wanted and isinstance(operand, AffineBinary) else [operand]

    lhs, rhs = expr.lhs, expr.rhs
    if _scaled(expr)[1] == -1 and not (exact and isinstance(lhs, AffineConstant)):
        return ["-", *enclosed(lhs)]
    if expr.kind != "+":
        return [*enclosed(lhs), f" {expr.kind} ", *enclosed(rhs)]
    term, factor = (None, rhs.value) if isinstance(rhs, AffineConstant) else _scaled(rhs)
    if factor >= 0 or (exact and (factor == _MIN or isinstance(term, AffineConstant))):
        return [lhs, " + ", *enclosed(rhs, exact and _is_sum(rhs))]
    if term is None:
        return [lhs, f" - {_wrapped(-factor)}"]
    if factor == -1:
        return [lhs, " - ", *enclosed(term, _is_sum(term))]
    return [lhs, " - ", *enclosed(term), f" * {_wrapped(-factor)}"]
