"""Hearing what a strategy did."""

from ..ir.exports import deferred

if not deferred(__name__):
    from ..ir.events import Event, Listener
    from ..ir.rewrites import Rewrite
    from .blame import Blame
    from .dialect_check import DialectCheck
    from .origins import Origin
    from .profile import Profile
    from .report import Report
    from .statistics import Statistics
    from .timing import Timing
    from .trace import Trace
    from .tracing.entry import TraceEntry
    from .tracing.jsonl import read_trace

__all__ = [
    "Blame",
    "DialectCheck",
    "Event",
    "Listener",
    "Origin",
    "Profile",
    "Report",
    "Rewrite",
    "Statistics",
    "Timing",
    "Trace",
    "TraceEntry",
    "read_trace",
]
