"""The chlo dialect: client ops that are lowered to StableHLO."""

from ...ir.core.exports import attach_stub
from . import ops  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
