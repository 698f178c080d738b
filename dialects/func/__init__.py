"""The func dialect: functions and calls."""

from ...ir.exports import deferred
from .calls import call, call_indirect, constant, return_
from .function import func
from .rules import call_directly

if not deferred(__name__):
    from .inlining import inline, inline_call

__all__ = [
    "call",
    "call_directly",
    "call_indirect",
    "constant",
    "func",
    "inline",
    "inline_call",
    "return_",
]
