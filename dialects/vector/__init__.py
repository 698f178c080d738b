"""The vector dialect: ops on vectors of any rank."""

from ...ir.core.exports import attach_stub
from . import ops, transfers  # noqa: F401  (importing them registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
