"""Symbolic values. A condition that is known is a Python `bool`, so that formulas stay small."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import z3
from attrs import frozen

from ....dialects.arith.ops.elements import MAX_FOLDED_WIDTH
from ....ir import Op, Type
from ....ir.mlir.attributes import FloatType, IndexType, IntegerType, bf16, f16, f32, f64
from ..results import Undecided

Term: TypeAlias = Any
Condition: TypeAlias = Any
"""A Boolean term, or a `bool`."""


@frozen(eq=False)
class Scalar:
    """An integer, as a bit vector, or a float. If it is poison, the other fields mean nothing."""

    term: Term
    poison: Condition = False
    nan: Term = None
    """A float's bits in case it is a NaN, since Z3 has only one NaN."""


def sort_of(type_: Type, op: Op) -> Any:
    if isinstance(type_, IntegerType | IndexType) and 0 < type_.width <= MAX_FOLDED_WIDTH:
        return z3.BitVecSort(type_.width)
    if isinstance(type_, FloatType) and type_ in (f16, bf16, f32, f64):
        return z3.FPSort(type_.format.exponent_bits, type_.format.fraction_bits + 1)
    raise Undecided.at(op, f"has the type '{type_}', which has no meaning in proofs")


def width_of(sort: Any) -> int:
    return int(sort.ebits() + sort.sbits() if z3.is_fp_sort(sort) else sort.size())


def from_bits(bits: Term, sort: Any, poison: Condition = False) -> Scalar:
    if z3.is_fp_sort(sort):
        return Scalar(z3.fpBVToFP(bits, sort), poison, bits)
    return Scalar(bits, poison)


def bits_of(x: Scalar) -> Term:
    return x.term if x.nan is None else z3.If(z3.fpIsNaN(x.term), x.nan, z3.fpToIEEEBV(x.term))


def constant(bits: int, sort: Any, poison: Condition = False) -> Scalar:
    return simplified(from_bits(z3.BitVecVal(bits, width_of(sort)), sort, poison))


def is_constant(term: Term) -> bool:
    return isinstance(term, z3.BitVecNumRef | z3.FPNumRef)


def simplified(x: Scalar) -> Scalar:
    nan = None if x.nan is None else z3.simplify(x.nan)
    return Scalar(z3.simplify(x.term), decided(x.poison), nan)


def decided(condition: Condition, *terms: Term) -> Condition:
    """The condition, as a `bool` if it is one. That is tried only if the `terms` are constants."""
    if isinstance(condition, bool) or not all(map(is_constant, terms)):
        return condition
    simple = z3.simplify(condition)
    return True if z3.is_true(simple) else False if z3.is_false(simple) else condition


def bit(condition: Condition) -> Term:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def not_(condition: Condition) -> Condition:
    return not condition if isinstance(condition, bool) else z3.Not(condition)


def any_of(*conditions: Condition) -> Condition:
    return _joined(conditions, True, z3.Or)


def all_of(*conditions: Condition) -> Condition:
    return _joined(conditions, False, z3.And)


def _joined(conditions: Sequence[Condition], absorbing: bool, join: Any) -> Condition:
    if any(each is absorbing for each in conditions):
        return absorbing
    left = list({id(each): each for each in conditions if not isinstance(each, bool)}.values())
    return join(left) if len(left) > 1 else left[0] if left else not absorbing


def choose(condition: Condition, a: Scalar, b: Scalar) -> Scalar:
    if isinstance(condition, bool) or a is b:
        return b if condition is False else a
    return Scalar(
        z3.If(condition, a.term, b.term),
        a.poison if a.poison is b.poison else z3.If(condition, a.poison, b.poison),
        None if a.nan is None else z3.If(condition, a.nan, b.nan),
    )


def equal(a: Term, b: Term) -> Condition:
    """On floats, all NaNs are equal, and the two zeros are not."""
    return a.eq(b) or decided(z3.BoolRef(z3.Z3_mk_eq(a.ctx_ref(), a.as_ast(), b.as_ast())), a, b)


def uninterpreted(name: str, sort: Any, *arguments: Term) -> Term:
    """A call of a function of which nothing is known. Both programs call the same one."""
    return z3.Function(name, *(each.sort() for each in arguments), sort)(*arguments)
