"""The transform dialect: scripts that transform other programs."""

from ...ir.core.exports import attach_stub
from . import ops  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
