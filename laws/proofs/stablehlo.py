"""The meaning of StableHLO's elementwise ops on one element, as expansions into arith and math."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...dialects import arith, math
from ...dialects.arith.ops.elements import limits
from ...ir import Draft, Op
from ...ir.mlir.attributes import FloatType, f32, f64, i1
from .results import Undecided

UNSPECIFIED = "stratagem.unspecified"
"""An op whose result is some function of its operands. Its attribute `of` names the function."""

BOOLEAN, SIGNED, UNSIGNED, FLOAT = range(4)

_Unspecified = Callable[[Any], Any]
"""Marks a result that is left to the implementation. It takes the value to use in a run."""


def _like(x: Any, number: float) -> Any:
    return arith.constant(number, x.type)


def _negate(x: Any) -> Any:
    return arith.subi(_like(x, 0), x)


def _not(x: Any) -> Any:
    return arith.xori(x, _like(x, -1))


def _shift(shift: Any) -> Any:
    """A shift by the width or more moves out every bit."""

    def expand(x: Any, amount: Any) -> Any:
        last = _like(x, x.type.width - 1)
        beyond = shift(x, last) if shift is arith.shrsi else _like(x, 0)
        return arith.select(arith.cmpi("ule", amount, last), shift(x, amount), beyond)

    return expand


def _integer_sign(x: Any) -> Any:
    return arith.minsi(arith.maxsi(x, _like(x, -1)), _like(x, 1))


def _float_sign(x: Any) -> Any:
    return arith.select(arith.cmpf("ueq", x, _like(x, 0.0)), x, math.copysign(_like(x, 1.0), x))


_EXACT: dict[str, tuple[Any, Any, Any, Any]] = {
    # name: on booleans, signed integers, unsigned integers, floats
    "add": (arith.ori, arith.addi, arith.addi, arith.addf),
    "subtract": (None, arith.subi, arith.subi, arith.subf),
    "multiply": (arith.andi, arith.muli, arith.muli, arith.mulf),
    "divide": (None, arith.divsi, arith.divui, arith.divf),
    "remainder": (None, arith.remsi, arith.remui, arith.remf),
    "maximum": (arith.ori, arith.maxsi, arith.maxui, arith.maximumf),
    "minimum": (arith.andi, arith.minsi, arith.minui, arith.minimumf),
    "negate": (None, _negate, _negate, arith.negf),
    "abs": (None, math.absi, None, math.absf),
    "sign": (None, _integer_sign, None, _float_sign),
    "and": (arith.andi, arith.andi, arith.andi, None),
    "or": (arith.ori, arith.ori, arith.ori, None),
    "xor": (arith.xori, arith.xori, arith.xori, None),
    "not": (_not, _not, _not, None),
    "shift_left": (None, _shift(arith.shli), _shift(arith.shli), None),
    "shift_right_logical": (None, _shift(arith.shrui), _shift(arith.shrui), None),
    "shift_right_arithmetic": (None, _shift(arith.shrsi), _shift(arith.shrsi), None),
    "popcnt": (None, math.ctpop, math.ctpop, None),
    "count_leading_zeros": (None, math.ctlz, math.ctlz, None),
    "sqrt": (None, None, None, math.sqrt),
    "floor": (None, None, None, math.floor),
    "ceil": (None, None, None, math.ceil),
    "round_nearest_afz": (None, None, None, math.round),
    "round_nearest_even": (None, None, None, math.roundeven),
    "is_finite": (None, None, None, math.isfinite),
    "select": (arith.select, arith.select, arith.select, arith.select),
}

_LIBRARY: dict[str, Any] = {
    "atan2": math.atan2,
    "cbrt": math.cbrt,
    "cosine": math.cos,
    "exponential": math.exp,
    "exponential_minus_one": math.expm1,
    "log": math.log,
    "log_plus_one": math.log1p,
    "logistic": lambda x: arith.divf(_like(x, 1), arith.addf(_like(x, 1), math.exp(arith.negf(x)))),
    "power": math.powf,
    "rsqrt": math.rsqrt,
    "sine": math.sin,
    "tan": math.tan,
    "tanh": math.tanh,
}


def expand(op: Any, scalar: Op, to_run: bool) -> Any:
    """The replacement for `scalar`, which is `op` with the signless types of its elements.

    An unspecified result is uninterpreted in a proof, and is XLA's if the expansion is `to_run`.
    """
    name, operands = op.name.removeprefix("stablehlo."), scalar.operands
    is_known = name in (*_EXACT, *_LIBRARY, "clamp", "compare", "convert")
    if not is_known or "result_accuracy" in op.properties:
        raise Undecided.at(op, "has no meaning in proofs")
    source, target = op.operands[-1].type.element, op.type.element
    kind = _kind(source)

    def unspecified(value: Any) -> Any:
        of = {"of": f"{name} {source} {target}"}
        return value if to_run else Draft(UNSPECIFIED, operands, [scalar.type], attributes=of)

    if name == "convert":
        return _convert(operands[0], kind, scalar.type, _kind(target), unspecified)
    if name == "compare":
        return _compare(op, kind, *operands)
    if name == "clamp":
        low, x, high = operands
        return _EXACT["minimum"][kind](_EXACT["maximum"][kind](x, low), high)
    if name in _LIBRARY and kind == FLOAT:
        return unspecified(_LIBRARY[name](*operands))
    if name in _LIBRARY or not (build := _EXACT[name][kind]):
        raise Undecided.at(op, f"has no meaning in proofs on the type '{source}'")
    if name in ("divide", "remainder") and kind != FLOAT:
        return _divide(build, kind, unspecified, *operands)
    return build(*operands)


def _kind(element: Any) -> int:
    if isinstance(element, FloatType):
        return FLOAT
    return BOOLEAN if element is i1 else UNSIGNED if element.signedness == "unsigned" else SIGNED


def _compare(op: Op, kind: int, x: Any, y: Any) -> Any:
    natural = {SIGNED: "SIGNED", FLOAT: "FLOAT"}.get(kind, "UNSIGNED")
    if op.compare_type not in (None, "NOTYPE", natural):
        raise Undecided.at(op, f"has no meaning in proofs with {op.compare_type}")
    relation = op.comparison_direction.lower()
    if kind == FLOAT:
        return arith.cmpf("une" if relation == "ne" else f"o{relation}", x, y)
    return arith.cmpi(relation if relation in ("eq", "ne") else natural[0].lower() + relation, x, y)


def _divide(divide: Any, kind: int, unspecified: _Unspecified, x: Any, y: Any) -> Any:
    """A division by zero, or one that overflows, does not trap, but its result is unspecified."""
    is_open: Any = (is_zero := arith.cmpi("eq", y, _like(y, 0)))
    if kind == SIGNED:
        is_least = arith.cmpi("eq", x, _like(x, limits(x.type.width, True)[0]))
        is_open = arith.ori(is_zero, arith.andi(is_least, arith.cmpi("eq", y, _like(y, -1))))
    result = divide(x, arith.select(is_open, _like(y, 1), y))
    by_zero = _like(x, -1) if divide in (arith.divsi, arith.divui) else x
    return arith.select(is_open, unspecified(arith.select(is_zero, by_zero, result)), result)


def _convert(x: Any, kind: int, to: Any, to_kind: int, unspecified: _Unspecified) -> Any:
    """Integers wrap, and floats round to nearest. A float out of an integer's range is open."""
    if x.type is to:
        return x
    if to_kind == BOOLEAN:
        zero = _like(x, 0)
        return arith.cmpf("une", x, zero) if kind == FLOAT else arith.cmpi("ne", x, zero)
    if kind != FLOAT:
        if to_kind == FLOAT:
            return (arith.sitofp if kind == SIGNED else arith.uitofp)(x, to)
        extend = arith.extsi if kind == SIGNED else arith.extui
        return (arith.trunci if to.width < x.type.width else extend)(x, to)
    if to_kind == FLOAT:
        x = arith.extf(x, f32) if x.type.width == to.width < 32 else x
        return (arith.truncf if to.width < x.type.width else arith.extf)(x, to)
    least, greatest = limits(to.width, to_kind == SIGNED)
    whole = math.trunc(arith.extf(x, f64) if x.type.width < 64 else x)
    is_low = arith.cmpf("olt", whole, _like(whole, least))
    is_high = arith.cmpf("oge", whole, _like(whole, greatest + 1))
    is_open = arith.ori(arith.ori(is_low, is_high), math.isnan(x))
    limit = arith.select(is_high, arith.constant(greatest, to), arith.constant(0, to))
    saturated = arith.select(is_low, arith.constant(least, to), limit)
    exact = (arith.fptosi if to_kind == SIGNED else arith.fptoui)(x, to)
    return arith.select(is_open, unspecified(saturated), exact)
