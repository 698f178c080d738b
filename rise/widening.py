"""Retyping scalar code to work on vectors."""

from __future__ import annotations

from .depth import recursive
from .inference import infer
from .terms import App, Lambda, Primitive, Term, Var, type_of
from .types import Function, Pair, RiseTypeError, Scalar, Type, Vector


def _vector_type(scalars: Type, lanes: int) -> Type:
    """Replace each scalar type by a vector. `scalars` may contain only pairs and functions."""
    match scalars:
        case Scalar():
            return Vector(lanes, scalars)
        case Pair(first, second):
            return Pair(_vector_type(first, lanes), _vector_type(second, lanes))
        case Function(parameter, result):
            return Function(_vector_type(parameter, lanes), _vector_type(result, lanes))
    raise RiseTypeError(f"{scalars} is not made of scalars, so it has no vector form")


@recursive
def at_vector_type(function: Term, lanes: int) -> Term:
    """Convert a typed function on scalars and pairs to one that works lane by lane on vectors.

    Subterms that use no parameter are broadcast. Raises `RiseTypeError` for any other function.
    """

    def widen(term: Term, varying: frozenset[str]) -> Term:
        wide = _vector_type(type_of(term), lanes)
        if not isinstance(wide, Function) and varying.isdisjoint(term.free):
            return infer(_broadcast(term, wide), wide)
        match term:
            case Var(name) if name in varying:
                return Var(name, wide)
            case Primitive(name, sizes):
                return Primitive(name, sizes, wide)
            case App(function, argument):
                return App(widen(function, varying), widen(argument, varying), wide)
            case Lambda(Var(name), body) if isinstance(wide, Function):
                return Lambda(Var(name, wide.parameter), widen(body, varying | {name}), wide)
        raise RiseTypeError(f"`{term!r}` is defined elsewhere, as {term.type}, so it stays scalar")

    return widen(function, frozenset())


def _broadcast(term: Term, wide: Type) -> Term:
    if not isinstance(wide, Pair):
        return App(Primitive("vectorFromScalar"), term)
    first = _broadcast(App(Primitive("fst"), term), wide.first)
    second = _broadcast(App(Primitive("snd"), term), wide.second)
    return App(App(Primitive("makePair"), first), second)
