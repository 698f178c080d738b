"""The rules of the lambda calculus."""

from __future__ import annotations

from ...strategies import Failure, rule
from ..binding import substitute
from ..inference import infer
from ..terms import App, Lambda, Term, as_term
from ..types import Function
from .matching import is_variable, uses


@rule(App)
def beta_reduction(e: App) -> Term | None:
    """(λx. b) v => b[x := v]"""
    if isinstance(e.function, Lambda):
        return substitute(e.function.body, e.function.parameter.name, e.argument)
    return None


@rule(Lambda)
def eta_reduction(e: Lambda) -> Term | Failure | None:
    """λx. f x => f, if x is not free in f"""
    match e.body:
        case App(f, x) if is_variable(x, e.parameter):
            return Failure("the function uses the parameter too") if uses(f, e.parameter) else f
    return None


@rule
def eta_abstraction(f: Term) -> Term | Failure:
    """f => λx. f x, if f is a function"""
    if not isinstance(f.type, Function):
        return Failure("it is not a function")
    return eta_expanded(f)


def eta_expanded(f: Term) -> Term:
    return infer(as_term(lambda x: f(x)), f.type)
