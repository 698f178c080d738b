"""Strategies that drive rules over a whole program, and those that know of SSA."""

from .dataflow import cone, enclosing, producer, users
from .greedy import greedy
from .one_shot import one_shot

__all__ = ["cone", "enclosing", "greedy", "one_shot", "producer", "users"]
