"""An analysis of the integer ranges and comparisons that hold at each op, and rules that use it."""

from .queries import Facts, facts_at
from .ranges import Range
from .rules import facts

__all__ = ["Facts", "Range", "facts", "facts_at"]
