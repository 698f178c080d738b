"""The pdl dialect: rewrite patterns written as IR, which `load` converts to rules."""

from ...ir.core.exports import attach_stub
from .ops import definitions  # noqa: F401  (importing it registers the ops)

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
