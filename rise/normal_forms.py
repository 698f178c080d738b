"""The shapes that strategies bring a term into, so that rules find their patterns."""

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
    """Eta abstraction of the function of a `map` or `reduce`, or of one that lacks its array."""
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
# A fission disturbs the data-flow form only where it happens, so it is mended there.
_RNF = _DFNF >> normalize(expose_data_flow | function(map_fission) >> beta_reduction)
_CNF = in_lambda(normalize(map_fusion | eta_reduction | beta_reduction)) >> _DFNF


@strategy
def benf(here: Cursor) -> Strategy:
    """Beta-eta normal form: no lambda is applied, and none only passes its parameter on."""
    return _BENF


@strategy
def dfnf(here: Cursor) -> Strategy:
    """Data-flow normal form: `benf`, but `map` and `reduce` have lambdas and all their arguments.

    A program keeps its parameters. It undoes and redoes its own expansions, so do not put it
    bare under `repeat`.
    """
    return _DFNF


@strategy
def rnf(here: Cursor) -> Strategy:
    """Rewrite normal form: `dfnf`, with every map split as far as it can be."""
    return _RNF


@strategy
def cnf(here: Cursor) -> Strategy:
    """Code-generation normal form: `dfnf`, with every map fused with the map that feeds it."""
    return _CNF


@combinator
def steps(*strategies: Strategy) -> Strategy:
    """Each strategy in turn, with `dfnf` between them."""
    return seq(*[step for s in strategies for step in (dfnf, s)][1:])
