"""Hearing what a strategy did."""

from ..ir.events import Event, Listener
from ..ir.rewrites import Rewrite
from .dialect_check import DialectCheck
from .profile import Profile
from .statistics import Statistics
from .timing import Timing
from .trace import Trace
from .tracing.entry import TraceEntry
from .tracing.jsonl import read_trace

__all__ = [
    "DialectCheck",
    "Event",
    "Listener",
    "Profile",
    "Rewrite",
    "Statistics",
    "Timing",
    "Trace",
    "TraceEntry",
    "read_trace",
]
