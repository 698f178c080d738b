"""Strategies that drive a set of rules over a whole program."""

from .greedy import greedy
from .one_shot import one_shot

__all__ = ["greedy", "one_shot"]
