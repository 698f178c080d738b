"""Looking up an op of arith, math or index in the tables, and adding the poison of its flags."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import z3

from ....backends.python.plan import attribute
from ....backends.python.scalars import flags_of
from ....dialects.arith.ops.properties import FASTMATH
from ....ir import Op
from ....ir.mlir.attributes import FloatAttr
from ..results import Undecided
from ..stablehlo import UNSPECIFIED
from . import floats, integers
from .terms import (
    Condition,
    Scalar,
    any_of,
    bit,
    bits_of,
    choose,
    constant,
    decided,
    from_bits,
    is_constant,
    simplified,
    sort_of,
    uninterpreted,
)

_VALUES = integers.VALUES | floats.VALUES
_POISON = integers.POISON | floats.POISON
_OTHERS = "constant", "poison", "sizeof", "select", "cmpi", "cmpf", "bitcast", UNSPECIFIED
_KNOWN = {*_VALUES, *integers.RESIZES, *floats.CASTS, *floats.COPIES, *_OTHERS}
_RENAMED = {
    "index.casts": "index_cast",
    "index.castu": "index_castui",
    "index.constant": "constant",
    "index.bool.constant": "constant",
    "index.sizeof": "sizeof",
    UNSPECIFIED: UNSPECIFIED,
}


def name_of(op: Op) -> str:
    """The op's name in the tables. Raises `Undecided` if they do not have it."""
    dialect, _, rest = op.name.partition(".")
    name = _RENAMED.get(op.name, f"{rest}i" if dialect == "index" else rest)
    if name not in _KNOWN or (dialect not in ("arith", "math", "index", "ub") and name != op.name):
        raise Undecided.at(op, "has no meaning in proofs")
    if not {"fastmath", "overflowFlags", "isExact"}.isdisjoint(op.attributes):
        raise Undecided.at(op, "has a flag that its definition does not have")
    return name


def flags(op: Op) -> frozenset[str]:
    """The flags that the op's definition has, and that are set."""
    found = {
        flag
        for key in ("overflowFlags", "fastmath")
        if key in op.properties
        for flag in flags_of(op, key)
    }
    found |= {"exact"} if "isExact" in op.properties else set()
    return frozenset(found - {"none", "fast"}).union(FASTMATH.flags if "fast" in found else ())


def undefined(op: Op, operands: Sequence[Scalar]) -> Condition:
    """When the op has undefined behaviour."""
    found = integers.UNDEFINED.get(name_of(op))
    return found(*operands) if found else False


def evaluate(
    op: Op, operands: Sequence[Scalar], *, is_opaque: bool = False, same: Scalar | None = None
) -> list[Scalar]:
    """The op's results. If it `is_opaque`, they are only some function of its operands.

    `same` is the value that it trivially returns, as `x * 1.0` does, with the bits of a NaN too.
    """
    name, sorts = name_of(op), [sort_of(each, op) for each in op.head.types]
    if name in ("constant", "poison", "sizeof"):
        return [constant(_bits(op, name), sorts[0], poison=name == "poison")]
    if name == "select":  # poison in the operand that is not selected is ignored
        flag, a, b = operands
        chosen = choose(decided(flag.term == 1, flag.term), a, b)
        return [Scalar(chosen.term, any_of(flag.poison, chosen.poison), chosen.nan)]
    terms, on = [x.term for x in operands], flags(op)
    is_known = all(map(is_constant, terms))
    results = []
    for n, result in enumerate([same] if same else _results(op, name, operands, sorts)):
        term = result.term
        causes = [
            _POISON[name, f](term, *terms) for f in (None, *sorted(on)) if (name, f) in _POISON
        ]
        if is_opaque and not is_known and not same:
            title, given = f"{op.name} {op.head.properties} {n}", _unordered(op, terms)
            term = uninterpreted(title, term.sort(), *given)
            causes = [uninterpreted(f"poison of {title}", z3.BoolSort(), *given)] if causes else []
        for key, is_excluded in floats.EXCLUDED.items():
            causes += [is_excluded(x) for x in (term, *terms) if key in on and z3.is_fp(x)]
        result = Scalar(term, any_of(*causes), result.nan)
        result = simplified(result) if is_known else result
        poison = any_of(*(x.poison for x in operands), result.poison)
        results.append(Scalar(result.term, poison, result.nan))
    return results


def _unordered(op: Op, terms: list[Any]) -> list[Any]:
    return sorted(terms, key=lambda term: term.hash()) if op.traits.commutative else terms


def _bits(op: Op, name: str) -> int:
    if name != "constant":
        return 64
    value = attribute(op, "value")
    return int(value.bits if isinstance(value, FloatAttr) else value.value)


def _results(op: Op, name: str, operands: Sequence[Scalar], sorts: list[Any]) -> list[Scalar]:
    """The results, but for their poison."""
    terms = [x.term for x in operands]
    if name == "bitcast":
        return [from_bits(bits_of(operands[0]), sorts[0])]
    if name in floats.COPIES:
        return [floats.COPIES[name](*operands)]
    if name in integers.RESIZES:
        found = integers.resize(integers.RESIZES[name], terms[0], sorts[0].size())
    elif name in floats.CASTS:
        rounding = floats.ROUNDINGS[op.rounding if name == "truncf" else None]
        found = floats.CASTS[name](rounding(), terms[0], sorts[0])
    elif name == "cmpi":
        found = bit(
            integers.PREDICATES[op.pred if op.name == "index.cmp" else op.predicate](*terms)
        )
    elif name == "cmpf":
        found = bit(floats.compare(op.predicate, *terms))
    elif name == UNSPECIFIED:
        found = uninterpreted(name := str(op.attributes["of"]), sorts[0], *terms)
    else:
        found = _VALUES[name](*terms)
    name += str(op.properties.get("roundingmode", ""))
    return [
        Scalar(term, nan=floats.made_nan(f"{name} {n}", sort, operands) if z3.is_fp(term) else None)
        for n, (term, sort) in enumerate(zip(found if isinstance(found, tuple) else [found], sorts))
    ]
