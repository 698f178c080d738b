"""Lowering: making every loop and copy explicit, so that the term maps directly to C."""

from __future__ import annotations

from ..ir import Cursor
from ..strategies import Strategy, normalize, rule, seq, strategy, try_, try_all, where
from .building import fst, let, make_pair, map_seq, snd
from .inference import infer
from .locations import in_lambda
from .normal_forms import benf
from .rules import eta_abstraction, sequential, sequential_reduce
from .rules.calculus import eta_expanded
from .rules.matching import MAPS, REDUCTIONS, call, is_variable
from .terms import App, Lambda, Primitive, Term, as_term
from .types import Array, Function, Pair, Type


@rule(App, Lambda)
def name_parameters(e: Term) -> Term | None:
    """Eta-expand an argument or a lambda's body that is a function but not a lambda."""
    match e:
        case App(f, x) if _is_point_free(x):
            return App(f, eta_expanded(x))
        case Lambda(x, body) if _is_point_free(body):
            return Lambda(x, eta_expanded(body))
    return None


@rule(App)
def copy_accumulator(e: App) -> Term | None:
    """R op z xs => copy (R op (copy z) xs), for any reduction R"""
    match e, call(e):
        case App(App(loop, z), xs), (name, _, _, _) if name in REDUCTIONS:
            reduced = App(App(loop, z if _is_copy(z) else _copied(z, z.type)), xs)
            if isinstance(e.type, Array):
                return infer(_copied(reduced, e.type), e.type)
            return infer(let(reduced, _copier(e.type)), e.type)
    return None


@rule(App)
def is_more_than_zip(e: App) -> Term | None:
    """Succeed on `map f`, unless f ends in a `zip`, possibly under maps, which remains a view."""
    last: Term = e
    while len(found := call(last)) > 1 and found[0] in MAPS and isinstance(found[1], Lambda):
        last = found[1].body
    return None if last is e or call(last)[:1] == ("zip",) else e


_LOWER = seq(
    in_lambda(benf >> try_(eta_abstraction)),
    normalize(name_parameters),
    try_all(copy_accumulator),
    try_all(sequential_reduce | where(is_more_than_zip) >> sequential),
)


@strategy
def lower_to_c(here: Cursor) -> Strategy:
    """Give each reduction an accumulator, and make every unscheduled loop sequential.

    Maps that only change the layout are kept. Run this last, since `benf` would remove the copies.
    """
    return _LOWER


def _is_point_free(term: Term) -> bool:
    return isinstance(term.type, Function) and not isinstance(term, Lambda)


def _copier(type_: Type | None) -> Term:
    """Return the function that copies a value of this type."""
    match type_:
        case Array(_, element):
            return as_term(lambda xs: map_seq(_copier(element), xs))
        case Pair(first, second):
            return as_term(lambda p: make_pair(_copied(fst(p), first), _copied(snd(p), second)))
    return as_term(lambda x: x)


def _copied(value: Term, type_: Type | None) -> Term:
    if isinstance(type_, Array):
        return map_seq(_copier(type_.element), value)
    return App(_copier(type_), value)


def _is_copy(term: Term) -> bool:
    match term:
        case App(App(Primitive("mapSeq"), Lambda(x, body)), _):
            return is_variable(body, x) or _is_copy(body)
        case App(Lambda(x, body), _) | App(App(Primitive("let"), _), Lambda(x, body)):
            return is_variable(body, x)
    return False
