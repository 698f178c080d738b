"""The index dialect: arithmetic on the index type."""

from ...ir.core.exports import attach_stub
from . import folds  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
