"""The func dialect: functions and calls."""

from .calls import call, call_indirect, constant, return_
from .function import func
from .inlining import inline, inline_call
from .rules import call_directly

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
