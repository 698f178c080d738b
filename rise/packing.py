"""Array packing: storing a subterm in memory, in the order in which it will be read."""

from __future__ import annotations

from ..ir import Cursor
from ..strategies import (
    Failure,
    Strategy,
    alltd,
    combinator,
    identity,
    matches,
    normalize,
    rule,
    seq,
    topdown,
    where,
)
from .binding import alpha_equal, fresh
from .building import let, to_mem
from .inference import infer
from .locations import argument, fmap, function
from .normal_forms import dfnf, rnf
from .rules import add_id, add_split, id_to_copy, id_to_transposes, lift_id
from .rules.matching import uses
from .terms import Lambda, Term, Var, subterms
from .types import Function


@combinator
def store(what: Strategy, how: Strategy = identity) -> Strategy:
    """Store the subterm on which `what` succeeds before this term runs, and apply `how` to it."""
    return bind_to_memory(what) >> function(argument(argument(how)))


@rule()
def bind_to_memory(term: Term, what: Strategy) -> Term | Failure:
    """term => let (toMem e) (λv. term[e := v]), for the subterms e where `what` succeeds

    Those subterms must be equal, must not be functions, and must use no variable bound in the term.
    """
    if isinstance(term.type, Function):
        return Failure("it is a function: use in_lambda to get to its body")
    places = list(matches(what, Cursor(term)))
    if not places:
        return Failure(f"there is no subterm where {what} succeeds")
    stored = places[0].node
    if isinstance(stored.type, Function):
        return Failure("a function cannot be stored")
    for place in places:
        if not alpha_equal(place.node, stored):
            return Failure(f"{what} succeeds on subterms that differ")
        if (variable := _bound_above(place)) is not None:
            return Failure(f"the subterm to store uses {variable.name}, which is bound inside")
    parts = [part.parameter if isinstance(part, Lambda) else part for part in subterms(term)]
    v = Var(fresh("stored", {part.name for part in parts if isinstance(part, Var)}), stored.type)
    rest = alltd(where(what) >> _replace_by(v))(Cursor(term)).unwrap().root
    return infer(let(to_mem(stored), Lambda(v, rest)), term.type)


@rule()
def _replace_by(old: Term, new: Term) -> Term:
    return new


def _bound_above(place: Cursor) -> Var | None:
    above = place.parent
    while above is not None:
        if isinstance(above.node, Lambda) and uses(place.node, above.node.parameter):
            return above.node.parameter
        above = above.parent
    return None


@combinator
def copy() -> Strategy:
    """xs => map (map (λx. x)) xs, with a map for each dimension"""
    return seq(add_id, normalize(lift_id), topdown(id_to_copy), dfnf)


@combinator
def copy_in_panels(width: int) -> Strategy:
    """Copy a matrix in panels of `width` rows, going through each panel column by column.

    xs => join (map transpose (copy (map transpose (split width xs))))
    """
    transposed_twice = add_id >> lift_id >> fmap(id_to_transposes) >> rnf
    return add_split(width) >> argument(transposed_twice >> argument(copy()))
