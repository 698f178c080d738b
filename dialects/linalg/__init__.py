"""The linalg dialect: structured ops on tensors and memrefs."""

from ...ir.core.exports import attach_stub
from . import rules  # noqa: F401  (importing it registers the ops and their rules)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
