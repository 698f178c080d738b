"""The cf dialect: branches between blocks."""

from ...ir.exports import deferred
from . import blocks as blocks, conditions as conditions
from .assertions import assert_
from .branches import Branch, br, cond_br
from .switches import switch

if not deferred(__name__):
    from .lifting import lift_assertion

__all__ = ["Branch", "assert_", "br", "cond_br", "lift_assertion", "switch"]
