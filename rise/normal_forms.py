"""Normal forms, which put a term into the shape that rules expect."""

from __future__ import annotations

from ..ir import Cursor
from ..strategies import Strategy, combinator, normalize, rule, seq, strategy
from .locations import function, in_lambda
from .rules.calculus import beta_reduction, eta_expanded, eta_reduction
from .rules.maps import map_fission, map_fusion
from .rules.matching import call
from .terms import App, Lambda, Primitive, Term


@rule(App, Lambda)
def expose_data_flow(e: Term) -> Term | None:
    """Eta-expand the function passed to `map` or `reduce`, or such a call that lacks its array."""
    match e:
        case App(Primitive("map" | "reduce") as loop, f) if not isinstance(f, Lambda):
            return App(loop, eta_expanded(f))
        case App(Primitive("reduce") as loop, Lambda(acc, rest)) if not isinstance(rest, Lambda):
            return App(loop, Lambda(acc, eta_expanded(rest)))
        case Lambda(x, App() as rest):
            match call(rest):
                case ("map", _) | ("reduce", _, _):
                    return Lambda(x, eta_expanded(rest))
    return None


_BENF = normalize(eta_reduction | beta_reduction)
_DFNF = in_lambda(_BENF) >> normalize(expose_data_flow)
# Fission breaks data-flow normal form only locally, so the form is restored at the same place.
_RNF = _DFNF >> normalize(expose_data_flow | function(map_fission) >> beta_reduction)
_CNF = in_lambda(normalize(map_fusion | eta_reduction | beta_reduction)) >> _DFNF


@strategy
def benf(here: Cursor) -> Strategy:
    """Beta-eta normal form: neither beta nor eta reduction applies anywhere."""
    return _BENF


@strategy
def dfnf(here: Cursor) -> Strategy:
    """Data-flow normal form: `benf`, but `map` and `reduce` have lambdas and all their arguments.

    A program keeps its parameters. This strategy undoes and redoes its own eta expansions, so
    `repeat(dfnf)` may not terminate.
    """
    return _DFNF


@strategy
def rnf(here: Cursor) -> Strategy:
    """Rewrite normal form: `dfnf`, with map fission applied wherever possible."""
    return _RNF


@strategy
def cnf(here: Cursor) -> Strategy:
    """Code-generation normal form: `dfnf`, with every map fused with the map that feeds it."""
    return _CNF


@combinator
def steps(*strategies: Strategy) -> Strategy:
    """Apply the strategies in sequence, with `dfnf` between them."""
    return seq(*[step for s in strategies for step in (dfnf, s)][1:])
