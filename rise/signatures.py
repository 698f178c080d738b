"""The type of each primitive."""

from __future__ import annotations

from attrs import frozen

from .terms import Primitive
from .types import Array, Function, Index, Pair, RiseTypeError, Vector, check_size
from .unification import DATA, NUMBER, SCALAR, SIZE, Hole, Open, describe, follow, unify


@frozen
class Length:
    """The equation `total = count * step + extra` between sizes."""

    total: Open
    count: Open
    step: Open
    extra: int = 0

    def solve(self) -> bool | None:
        """Solve the equation and return whether it holds, or None if two sizes are unknown."""
        total, count, step = follow(self.total), follow(self.count), follow(self.step)
        if type(count) is int and type(step) is int:
            return unify(total, count * step + self.extra)
        known, other = (step, count) if type(step) is int else (count, step)
        if type(total) is not int or type(known) is not int:
            return None
        quotient, remainder = divmod(total - self.extra, known)
        return quotient > 0 and not remainder and unify(other, quotient)

    def error_message(self) -> str:
        total, count, step = follow(self.total), follow(self.count), follow(self.step)
        if type(count) is int and type(step) is int:
            return f"it needs the length {count * step + self.extra}, not {total}"
        known = describe(step if type(step) is int else count)
        if not self.extra:
            return f"{known} does not divide the length {total}"
        sign = "+" if self.extra > 0 else "-"
        return f"the length {total} is not {known} * n {sign} {abs(self.extra)} for any n >= 1"


def _fn(*types: Open) -> Open:
    result = types[-1]
    for parameter in types[-2::-1]:
        result = (Function, parameter, result)
    return result


def signature(primitive: Primitive) -> tuple[Open, Length | None]:
    """Return a primitive's type, with fresh variables, and any equation between its sizes."""
    s, t, n, m = Hole(DATA), Hole(DATA), Hole(SIZE), Hole(SIZE)
    ns, nt, mt = (Array, n, s), (Array, n, t), (Array, m, t)
    for size in primitive.sizes:
        check_size(size, least=0 if primitive.name in ("padClamp", "padCst") else 1)
    match primitive.name, *primitive.sizes:
        case ["map" | "mapSeq" | "mapSeqUnroll" | "mapPar"]:
            return _fn(_fn(s, t), ns, nt), None
        case ["reduce"]:
            return _fn(_fn(t, t, t), t, nt, t), None
        case ["reduceSeq" | "reduceSeqUnroll"]:
            return _fn(_fn(t, s, t), t, ns, t), None
        case ["zip"]:
            return _fn(ns, nt, (Array, n, (Pair, s, t))), None
        case ["unzip"]:
            return _fn((Array, n, (Pair, s, t)), (Pair, ns, nt)), None
        case ["makePair"]:
            return _fn(s, t, (Pair, s, t)), None
        case ["fst"]:
            return _fn((Pair, s, t), s), None
        case ["snd"]:
            return _fn((Pair, s, t), t), None
        case ["split", chunk]:
            return _fn(nt, (Array, m, (Array, chunk, t))), Length(n, m, chunk)
        case ["join"]:
            total = Hole(SIZE)
            return _fn((Array, m, nt), (Array, total, t)), Length(total, m, n)
        case ["transpose"]:
            return _fn((Array, n, mt), (Array, m, nt)), None
        case ["generate"]:
            return _fn(_fn((Index, n), t), nt), None
        case ["idx"]:
            return _fn((Index, n), nt, t), None
        case ["let"]:
            return _fn(s, _fn(s, t), t), None
        case ["toMem" | "id"]:
            return _fn(t, t), None
        case ["asVector" | "asVectorAligned", lanes]:
            t.kind = SCALAR
            return _fn(nt, (Array, m, (Vector, lanes, t))), Length(n, m, lanes)
        case ["asScalar"]:
            t.kind, width = SCALAR, Hole(SIZE)
            return _fn((Array, m, (Vector, width, t)), nt), Length(n, m, width)
        case ["vectorFromScalar"]:
            t.kind = SCALAR
            return _fn(t, (Vector, n, t)), None
        case ["add" | "sub" | "mul" | "div"]:
            t.kind = NUMBER
            return _fn(t, t, t), None
        case ["slide", int(window), int(step)]:
            return _fn(nt, (Array, m, (Array, window, t))), Length(n, m, step, window - step)
        case ["padClamp", int(left), int(right)]:
            return _fn(nt, mt), Length(m, n, 1, left + right)
        case ["padCst", int(left), int(right)]:
            return _fn(t, nt, mt), Length(m, n, 1, left + right)
    raise RiseTypeError(f"there is no primitive `{primitive!r}`")
