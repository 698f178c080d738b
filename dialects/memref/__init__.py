"""The memref dialect: buffers in memory, and views of them."""

from ...ir.core.exports import attach_stub
from . import rules  # noqa: F401  (importing it registers the ops and their rules)

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
