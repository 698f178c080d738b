"""Strategies that drive rules over a whole program, and those that know of SSA."""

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

__all__ = [
    "TypeConverter",
    "canonicalize",
    "canonicalizer",
    "cone",
    "convert",
    "cse",
    "dce",
    "enclosing",
    "fold",
    "greedy",
    "keeping",
    "known_passes",
    "loop_invariant_code_motion",
    "one_shot",
    "pipeline",
    "producer",
    "register_pass",
    "simplifies",
    "specialize",
    "users",
]
