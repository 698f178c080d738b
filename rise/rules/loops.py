"""Choosing how a loop runs: sequentially, unrolled, in parallel or vectorized."""

from __future__ import annotations

from ...strategies import Failure, rule
from ..building import as_scalar, as_vector_aligned, fst, map_, snd, unzip, zip_
from ..inference import infer
from ..terms import App, Primitive, Term
from ..types import Array, Function, Pair, RiseTypeError, Scalar, Type
from ..widening import at_vector_type
from .matching import computes, indivisible, parameter_type

_UNROLLED = {"reduceSeq": "reduceSeqUnroll", "mapSeq": "mapSeqUnroll"}


@rule(App)
def sequential(e: App) -> Term | Failure | None:
    """map f => mapSeq f, if f contains scalar code"""
    return _as_loop(e, "mapSeq")


@rule(App)
def parallel(e: App) -> Term | Failure | None:
    """map f => mapPar f, if f contains scalar code"""
    return _as_loop(e, "mapPar")


def _as_loop(e: App, name: str) -> Term | Failure | None:
    match e:
        case App(Primitive("map") as loop, f):
            if not computes(f):
                return Failure("the map only rearranges, so it needs no loop")
            return App(Primitive(name, (), loop.type), f)
    return None


@rule(Primitive)
def sequential_reduce(e: Primitive) -> Term | None:
    """reduce => reduceSeq"""
    return Primitive("reduceSeq", (), e.type) if e.name == "reduce" else None


@rule(Primitive)
def unroll(e: Primitive) -> Term | None:
    """reduceSeq => reduceSeqUnroll, and mapSeq => mapSeqUnroll"""
    return Primitive(_UNROLLED[e.name], (), e.type) if e.name in _UNROLLED else None


@rule(App)
def vectorize(e: App, n: int) -> Term | Failure | None:
    """map f xs => asScalar (map f (asVectorAligned n xs)), with f retyped to vectors

    f must be arithmetic from scalars, or pairs of them, to a scalar. n must divide the length, so
    each vector starts at a multiple of n. An array of pairs is unzipped first. Subterms of f that
    do not use its parameter are broadcast.
    """
    match e:
        case App(App(Primitive("map"), f), xs):
            assert isinstance(f.type, Function)
            if not (_is_scalars(parameter_type(f)) and isinstance(f.type.result, Scalar)):
                return Failure("the function is not from scalars to a scalar")
            if (why := indivisible(xs.type, n)) is not None:
                return why
            try:
                wide = at_vector_type(f, n)
            except RiseTypeError as error:
                return Failure(f"the function is not plain arithmetic: {error}")
            return infer(as_scalar(map_(wide, _as_vectors(xs, n))), e.type)
    return None


def _is_scalars(type_: Type | None) -> bool:
    if isinstance(type_, Pair):
        return _is_scalars(type_.first) and _is_scalars(type_.second)
    return isinstance(type_, Scalar)


def _as_vectors(xs: Term, n: int) -> Term:
    if isinstance(xs.type, Array) and isinstance(xs.type.element, Pair):
        return zip_(*(_as_vectors(infer(half(unzip(xs))), n) for half in (fst, snd)))
    return as_vector_aligned(n)(xs)
