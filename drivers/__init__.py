"""Strategies that drive rules over a whole program, and those that know of SSA."""

from ..ir.exports import deferred

if not deferred(__name__):
    from .canonical import canonicalize, canonicalizer
    from .common import cse
    from .conversion.converter import TypeConverter
    from .conversion.driver import convert
    from .dataflow import cone, enclosing, producer, users
    from .dead import dce
    from .folding import fold, simplifies
    from .greedy import greedy
    from .hoisting import loop_invariant_code_motion
    from .one_shot import one_shot
    from .pipelines import known_passes, pipeline, register_pass
    from .propagation import keeping
    from .searching import (
        Candidate,
        SearchProgress,
        SearchResult,
        at_place,
        each_place,
        grid,
        search,
    )
    from .specialising.driver import specialize

__all__ = [
    "Candidate",
    "SearchProgress",
    "SearchResult",
    "TypeConverter",
    "at_place",
    "canonicalize",
    "canonicalizer",
    "cone",
    "convert",
    "cse",
    "dce",
    "each_place",
    "enclosing",
    "fold",
    "greedy",
    "grid",
    "keeping",
    "known_passes",
    "loop_invariant_code_motion",
    "one_shot",
    "pipeline",
    "producer",
    "register_pass",
    "search",
    "simplifies",
    "specialize",
    "users",
]
