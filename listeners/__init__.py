"""Hearing what a strategy did."""

from ..ir.events import Event, Listener
from .trace import Trace

__all__ = ["Event", "Listener", "Trace"]
