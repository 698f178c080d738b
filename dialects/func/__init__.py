"""The func dialect: functions and calls."""

from .calls import call, call_indirect, constant, return_
from .function import func

__all__ = ["call", "call_indirect", "constant", "func", "return_"]
