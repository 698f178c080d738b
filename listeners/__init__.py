"""Hearing what a strategy did."""

from ..ir.events import Event, Listener
from ..ir.rewrites import Rewrite
from .dialect_check import DialectCheck
from .timing import Timing
from .trace import Trace

__all__ = ["DialectCheck", "Event", "Listener", "Rewrite", "Timing", "Trace"]
