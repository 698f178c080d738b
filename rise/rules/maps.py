"""Fusing, splitting and rearranging maps."""

from __future__ import annotations

from ...strategies import Failure, rule
from ..building import id_, join, map_, split, transpose
from ..inference import infer
from ..terms import App, Lambda, Primitive, Term, Var, as_term
from ..types import Array, Function
from .matching import call, eta_reduced, indivisible, parameter_type, uses


@rule(App)
def map_fusion(e: App) -> Term | None:
    """map f (map g xs) => map (λx. f (g x)) xs"""
    match e:
        case App(App(Primitive("map"), f), App(App(Primitive("map"), g), xs)):
            return infer(map_(lambda x: f(g(x)), xs), e.type)
    return None


@rule(App)
def map_fission(e: App) -> Term | Failure | None:
    """map (λx. f b) => λxs. map f (map (λx. b) xs)

    x must not be free in f, and b must be neither a function nor a variable.
    """
    match e:
        case App(Primitive("map"), Lambda(x, App(f, b))):
            if isinstance(b, Var):
                return Failure("the function has only one step")
            if isinstance(b.type, Function):
                return Failure("an array cannot hold the function that the last step takes")
            if uses(f, x):
                return Failure("the last step uses the element too")
            return infer(as_term(lambda xs: map_(f, map_(Lambda(x, b), xs))), e.type)
    return None


@rule(App)
def split_join(e: App, n: int) -> Term | Failure | None:
    """map f => λxs. join (map (map f) (split n xs)), if n divides the length"""
    match e:
        case App(Primitive("map"), f):
            if (why := indivisible(parameter_type(e), n)) is not None:
                return why
            return infer(as_term(lambda xs: join(map_(map_(f), split(n)(xs)))), e.type)
    return None


@rule()
def add_split(xs: Term, n: int) -> Term | Failure:
    """xs => join (split n xs), if xs is an array whose length n divides"""
    if (why := indivisible(xs.type, n)) is not None:
        return why
    return infer(join(split(n)(xs)), xs.type)


@rule(App)
def split_first(e: App) -> Term | None:
    """split n (map f xs) => map (map f) (split n xs)"""
    match e:
        case App(Primitive("split", (n,)), App(App(Primitive("map"), f), xs)):
            return infer(map_(map_(f), split(n)(xs)), e.type)
    return None


@rule(App)
def move_transpose(e: App) -> Term | Failure | None:
    """transpose (map (map f) xs) => map (map f) (transpose xs), up to eta"""
    match e:
        case App(Primitive("transpose"), App(App(Primitive("map"), inner), xs)):
            match call(eta_reduced(inner)):
                case ("map", f):
                    return infer(map_(map_(f), transpose(xs)), e.type)
            return Failure("the inner loop is not one map of the same function over each row")
    return None


@rule(App)
def swap_maps(e: App) -> Term | Failure | None:
    """map (λx. map f ys) xs => transpose (map (λy. map (λx. f y) xs) ys), if x is not free in ys"""
    match e:
        case App(App(Primitive("map"), Lambda(x, App(App(Primitive("map"), f), ys))), xs):
            if uses(ys, x):
                return Failure("the inner loop's array depends on the outer loop")
            swapped = map_(lambda y: map_(Lambda(x, f(y)), xs), ys)
            return infer(transpose(swapped), e.type)
    return None


@rule
def add_id(e: Term) -> Term | Failure:
    """e => id e, if e is not a function"""
    return Failure("it is a function") if isinstance(e.type, Function) else infer(id_(e), e.type)


@rule(App)
def lift_id(e: App) -> Term | Failure | None:
    """id xs => map (λx. id x) xs, if xs is an array"""
    match e:
        case App(Primitive("id"), xs):
            if not isinstance(xs.type, Array):
                return Failure("it is not an array")
            return infer(map_(lambda x: id_(x), xs), e.type)
    return None


@rule(App)
def id_to_transposes(e: App) -> Term | Failure | None:
    """id xs => transpose (transpose xs), if xs has two dimensions or more"""
    match e:
        case App(Primitive("id"), xs):
            if not (isinstance(xs.type, Array) and isinstance(xs.type.element, Array)):
                return Failure("it has fewer than two dimensions")
            return infer(transpose(transpose(xs)), e.type)
    return None


@rule(App)
def id_to_copy(e: App) -> Term | Failure | None:
    """id v => (λx. x) v, if v is not an array"""
    match e:
        case App(Primitive("id"), v):
            if isinstance(v.type, Array):
                return Failure("an array is copied element by element: use lift_id first")
            return infer(App(as_term(lambda x: x), v), e.type)
    return None
