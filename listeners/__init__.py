"""Hearing what a strategy did."""

from ..ir.events import Event, Listener
from ..ir.rewrites import Rewrite
from .dialect_check import DialectCheck
from .profile import Profile
from .statistics import Statistics
from .timing import Timing
from .trace import Trace

__all__ = [
    "DialectCheck",
    "Event",
    "Listener",
    "Profile",
    "Rewrite",
    "Statistics",
    "Timing",
    "Trace",
]
