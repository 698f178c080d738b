"""The classes of the core that this package also exports."""

from ..ir.core.events import Event as Event, Listener as Listener
from ..ir.core.rewrite import Rewrite as Rewrite
