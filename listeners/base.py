"""Re-exports of the core classes that are needed to write a listener."""

from ..ir.core.events import Event as Event, Listener as Listener
from ..ir.core.rewrite import Rewrite as Rewrite
