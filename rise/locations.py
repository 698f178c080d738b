"""Traversals and predicates that select where in a term a strategy runs."""

from __future__ import annotations

from ..strategies import (
    Failure,
    Strategy,
    bottomup,
    child,
    combinator,
    congruence,
    fix,
    identity,
    if_then_else,
    rule,
    topdown,
    where,
)
from .rules.matching import call, is_scalar_code
from .terms import App, Lambda, Term


@rule()
def applied(e: Term, name: str, count: int) -> Term | None:
    """Succeed, with no change, on the primitive `name` applied to exactly `count` arguments."""
    found = call(e)
    return e if len(found) == count + 1 and found[0] == name else None


@rule(App)
def is_scalar_map(e: App) -> Term | Failure | None:
    """Succeed on `map f xs`, if f works on scalars, vectors or pairs of those."""
    match call(e):
        case ("map", f, _):
            return e if is_scalar_code(f) else Failure("its function is not scalar code")
    return None


@rule(Lambda)
def _is_lambda(e: Lambda) -> Term:
    return e


@combinator
def body(s: Strategy) -> Strategy:
    """Apply `s` to the body of a lambda."""
    return congruence(Lambda, s)


@combinator
def function(s: Strategy) -> Strategy:
    """Apply `s` to the `f` of `f x`."""
    return congruence(App, s, identity)


@combinator
def argument(s: Strategy) -> Strategy:
    """Apply `s` to the `x` of `f x`."""
    return congruence(App, identity, s)


@combinator
def argument_of(name: str, s: Strategy) -> Strategy:
    """Apply `s` to the `x` of `p x`, where `p` is the primitive `name`."""
    return applied(name, 1) >> child(1, s)


@combinator
def fmap(s: Strategy) -> Strategy:
    """Apply `s` to the `b` of `map (λx. b) xs`, which is one loop deeper."""
    return function(argument_of("map", body(s)))


@combinator
def map_nest(depth: int, s: Strategy = identity) -> Strategy:
    """Apply `s` inside `depth` directly nested maps. Without `s`, test for such a nest."""
    for _ in range(depth):
        s = fmap(s)
    return s


@combinator
def in_lambda(s: Strategy) -> Strategy:
    """Apply `s` under all the leading lambdas, that is, to the body of a program."""
    return fix(lambda x: if_then_else(_is_lambda, body(x), s))


@combinator
def at_outermost(test: Strategy, s: Strategy) -> Strategy:
    """Apply `s` at the first place where both `test` and `s` succeed, trying parents first.

    An argument is tried before its function, so a loop's input comes before the loop's body.
    """
    return topdown(where(test) >> s, backwards=True)


@combinator
def at_innermost(test: Strategy, s: Strategy) -> Strategy:
    """Like `at_outermost`, but children first."""
    return bottomup(where(test) >> s, backwards=True)
