"""What is known where an op runs, and the rules that use it."""

from .queries import Facts, facts_at
from .ranges import Range
from .rules import facts

__all__ = ["Facts", "Range", "facts", "facts_at"]
