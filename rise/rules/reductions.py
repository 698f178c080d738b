"""Fusing, splitting, blocking and hoisting reductions."""

from __future__ import annotations

from ...strategies import Failure, rule
from ..building import fst, generate, map_, reduce, reduce_seq, snd, split, transpose, unzip, zip_
from ..inference import infer
from ..terms import App, Lambda, Primitive, Term, Var, as_term
from .matching import (
    REDUCTIONS,
    call,
    eta_reduced,
    indivisible,
    is_associative,
    is_chain,
    is_neutral,
    is_variable,
    uses,
)

_NOT_ASSOCIATIVE = "the operator is not known to be associative, as add and mul are"
_NOT_NEUTRAL = "the initial value is not the operator's neutral element"


@rule(App)
def fuse_reduce_map(e: App) -> Term | None:
    """R op z (map g xs) => reduceSeq (λacc. λx. op acc (g x)) z xs, for any reduction R

    The result is sequential, since the fused operator is not associative.
    """
    match call(e):
        case (name, op, z, App(App(Primitive("map"), g), xs)) if name in REDUCTIONS:
            return infer(reduce_seq(lambda acc, x: op(acc, g(x)), z, xs), e.type)
    return None


@rule(App)
def fission_reduce(e: App) -> Term | Failure | None:
    """R (λacc. λy. op acc b) z => λxs. reduce op z (map (λy. b) xs), for any reduction R

    op is associative, and b is an application that uses y but not acc.
    """
    match call(e):
        case (name, Lambda(acc, Lambda(y, App(App(op, first), App() as b))), z) if (
            name in REDUCTIONS
        ):
            if acc.name == y.name or not is_variable(first, acc):
                return Failure("the operator's first operand is not the accumulator")
            if not is_associative(op):  # an associative operator has no free variables
                return Failure(_NOT_ASSOCIATIVE)
            if uses(b, acc):
                return Failure("the accumulated value depends on the accumulator")
            if not uses(b, y):
                return Failure("the accumulated value does not depend on the element")
            return infer(as_term(lambda xs: reduce(op, z, map_(Lambda(y, b), xs))), e.type)
    return None


@rule(App)
def block_reduce(e: App, n: int) -> Term | Failure | None:
    """reduce op z xs => reduceSeq (λacc. λys. op acc (reduce op z ys)) z (split n xs)

    n divides the length, op is associative, and z is neutral. Floats are rounded differently.
    """
    match call(e):
        case ("reduce", op, z, xs):
            if (why := indivisible(xs.type, n)) is not None:
                return why
            if not is_associative(op):
                return Failure(_NOT_ASSOCIATIVE)
            if not is_neutral(z, op):
                return Failure(_NOT_NEUTRAL)
            blocked = reduce_seq(lambda acc, ys: op(acc, reduce(op, z, ys)), z, split(n)(xs))
            return infer(blocked, e.type)
    return None


@rule(App)
def lift_reduce(e: App) -> Term | Failure | None:
    """Swap a map with the reduction R in it. With L = λacc. λy. map (λp. op p.0 p.1) (zip acc y):

    map (λr. R op z r) => λxs. R L (generate (λi. z)) (transpose xs)
    map (λr. f r.0 (R op z r.1)) => λxs. R L (unzip xs).0 (transpose (unzip xs).1)
    map (λr. R op (unzip r).0 (transpose (unzip r).1))
        => λxs. R L u.0 (transpose (map transpose u.1)), with u = unzip (map unzip xs)
    map (λr. R op z ys) => λxs. R L (map (λr. z) xs) (transpose (map (λr. ys) xs)), otherwise

    r is not free in op, nor in the first z. In the second, f is associative, z is its neutral
    element, and op is f or λa. λy. f a b with a not free in b; floats round differently.
    """
    match e:
        case App(Primitive("map"), function):
            match call(eta_reduced(function)):
                case (name, op, z) if name in REDUCTIONS:
                    return infer(_lifted_from_rows(name, op, z), e.type)
            if isinstance(function, Lambda):
                lifted = _lifted(function.parameter, function.body)
                return lifted and infer(lifted, e.type)
    return None


def _lifted_from_rows(name: str, op: Term, z: Term) -> Term:
    loop = _elementwise(name, op)
    return as_term(lambda xs: loop(generate(lambda i: z), transpose(xs)))


def _lifted(r: Var, body: Term) -> Term | Failure | None:
    """Handle the cases of `lift_reduce` in which each row has its own initial value."""
    match call(body):
        case (name, op, z, rows) if name in REDUCTIONS:
            if uses(op, r):
                return Failure("the reduction's operator depends on the row")
            loop = _elementwise(name, op)
            if not (
                is_chain(z, r, "fst", "unzip") and is_chain(rows, r, "transpose", "snd", "unzip")
            ):
                starts, inputs = map_(Lambda(r, z)), map_(Lambda(r, rows))
                return as_term(lambda xs: loop(starts(xs), transpose(inputs(xs))))

            def over_blocks(xs: Term) -> Term:
                u = unzip(map_(unzip, xs))
                return loop(fst(u), transpose(map_(transpose, snd(u))))

            return as_term(over_blocks)
    match body:
        case App(App(f, start), reduction) if is_chain(start, r, "fst"):
            match call(reduction):
                case (name, op, z, row) if name in REDUCTIONS and is_chain(row, r, "snd"):
                    if uses(op, r):
                        return Failure("the reduction's operator depends on the row")
                    if not is_associative(f):
                        return Failure(_NOT_ASSOCIATIVE)
                    if not is_neutral(z, f):
                        return Failure(_NOT_NEUTRAL)
                    if not _accumulates_with(op, f):
                        return Failure("the reduction does not accumulate with the outer operator")
                    loop = _elementwise(name, op)
                    return as_term(lambda xs: loop(fst(unzip(xs)), transpose(snd(unzip(xs)))))
    return None


def _elementwise(name: str, op: Term) -> Term:
    """Return the reduction `name`, with `op` applied elementwise to whole arrays."""
    return Primitive(name)(lambda acc, y: map_(lambda p: op(fst(p), snd(p)), zip_(acc, y)))


def _accumulates_with(op: Term, f: Term) -> bool:
    """Whether `op` is the primitive `f`, or `λa. λy. f a b` with a not free in b."""
    match eta_reduced(op):
        case Lambda(a, Lambda(y, App(App(g, first), b))):
            if a.name == y.name or not is_variable(first, a) or uses(b, a):
                return False
        case g:
            pass
    return call(eta_reduced(g)) == call(eta_reduced(f))
