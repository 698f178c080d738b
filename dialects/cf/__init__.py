"""The cf dialect: branches between blocks."""

from .assertions import assert_
from .branches import Branch, br, cond_br, switch

__all__ = ["Branch", "assert_", "br", "cond_br", "switch"]
