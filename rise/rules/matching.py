"""Helpers for matching terms and for checking side conditions."""

from __future__ import annotations

from typing import Any

from ...strategies import Failure
from ..binding import free_variables
from ..terms import App, Lambda, Literal, Primitive, Term, Var, spine, subterms
from ..types import Array, Function, Index, Pair, Scalar, Type, Vector

MAPS = ("map", "mapSeq", "mapSeqUnroll", "mapPar")
REDUCTIONS = ("reduce", "reduceSeq", "reduceSeqUnroll")
ARITHMETIC = ("add", "sub", "mul", "div")
_NEUTRAL = {"add": 0, "mul": 1}


def call(term: Term) -> tuple[Any, ...]:
    """Return `("map", f, xs)` for `map f xs`, or `()` if the head is not a primitive."""
    head, arguments = spine(term)
    return (head.name, *arguments) if isinstance(head, Primitive) else ()


def uses(term: Term, variable: Var) -> bool:
    return variable.name in free_variables(term)


def is_variable(term: Term, variable: Var) -> bool:
    return isinstance(term, Var) and term.name == variable.name


def is_chain(term: Term, variable: Var, *names: str) -> bool:
    """Whether `term` is the primitives `names`, outermost first, applied to `variable`."""
    for name in names:
        match term:
            case App(Primitive(found), argument) if found == name:
                term = argument
            case _:
                return False
    return is_variable(term, variable)


def eta_reduced(term: Term) -> Term:
    """Return `f` for `λx. f x` or `λx. λy. f x y`, and any other term unchanged."""
    parameters, body = [], term
    while isinstance(body, Lambda):
        parameters.append(body.parameter)
        body = body.body
    for x in reversed(parameters):
        if not isinstance(body, App) or not is_variable(body.argument, x) or uses(body.function, x):
            return term
        body = body.function
    return body


def is_associative(op: Term) -> bool:
    """Whether `op` is `add` or `mul`, the only operators known to be associative."""
    op = eta_reduced(op)
    return isinstance(op, Primitive) and op.name in _NEUTRAL


def is_neutral(z: Term, op: Term) -> bool:
    match z, eta_reduced(op):
        case (Literal(value) | App(Primitive("vectorFromScalar"), Literal(value)), Primitive(name)):
            return bool(_NEUTRAL.get(name) == value)
    return False


def indivisible(array: Type | None, n: int) -> Failure | None:
    """Return a `Failure` if a value of this type cannot be split into chunks of `n`."""
    if not isinstance(array, Array):
        return Failure("it is not an array")
    if type(n) is not int or n < 1:
        return Failure(f"a chunk's length is a positive integer, not {n!r}")
    return Failure(f"{n} does not divide the length {array.size}") if array.size % n else None


def parameter_type(function: Term) -> Type:
    assert isinstance(function.type, Function), "rules take typed terms: see `infer`"
    return function.type.parameter


def is_scalar_code(term: Term) -> bool:
    """Whether `term` is the identity, or a function of scalars, indices, vectors or their pairs."""
    if isinstance(term, Lambda) and is_variable(term.body, term.parameter):
        return True
    if isinstance(term, Lambda) or (isinstance(term, Primitive) and term.name in ARITHMETIC):
        return _is_flat(term.type)
    return False


def computes(function: Term) -> bool:
    """Whether `function` contains scalar code. If not, mapping it only changes the layout."""
    return any(map(is_scalar_code, subterms(function)))


def _is_flat(type_: Type | None) -> bool:
    match type_:
        case Function(first, second) | Pair(first, second):
            return _is_flat(first) and _is_flat(second)
    return isinstance(type_, Scalar | Index | Vector)
