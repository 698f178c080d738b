"""Strategies that drive rules over a whole program, and those that know of SSA."""

from typing import TYPE_CHECKING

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
from .specialising.driver import specialize

if TYPE_CHECKING:
    from .searching import (
        Candidate,
        SearchProgress,
        SearchResult,
        at_place,
        each_place,
        grid,
        search,
    )
else:

    def __getattr__(name):
        """The search is loaded on first use, since the command starts faster without it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import searching

        return getattr(searching, name)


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
