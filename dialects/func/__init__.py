"""The func dialect: functions and calls."""

from ...ir.exports import deferred
from . import rules as rules
from .calls import call, call_indirect, constant, return_
from .function import func

if not deferred(__name__):
    from .inlining import inline, inline_call

__all__ = ["call", "call_indirect", "constant", "func", "inline", "inline_call", "return_"]
