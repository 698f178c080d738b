"""The affine dialect: loops and memory accesses with affine bounds and subscripts."""

from ...ir.core.exports import attach_stub
from . import rules  # noqa: F401  (importing it registers the ops and their rules)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
