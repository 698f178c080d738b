"""The cf dialect: branches between blocks."""

from . import blocks as blocks
from . import conditions as conditions
from .assertions import assert_
from .branches import Branch, br, cond_br
from .lifting import lift_assertion
from .switches import switch

__all__ = ["Branch", "assert_", "br", "cond_br", "lift_assertion", "switch"]
