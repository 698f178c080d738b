"""The bufferization dialect: ops at the border between tensors and memrefs."""

from ...ir.core.exports import attach_stub
from . import ops  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
