"""Strategies that drive rules over a whole program, and those that know of SSA."""

from .dataflow import cone, enclosing, producer, users
from .folding import fold, simplifies
from .greedy import greedy
from .one_shot import one_shot

__all__ = ["cone", "enclosing", "fold", "greedy", "one_shot", "producer", "simplifies", "users"]
