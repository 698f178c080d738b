"""The complex dialect: arithmetic on complex numbers."""

from ...ir.core.exports import attach_stub
from . import attributes, ops  # noqa: F401  (importing them registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
