"""Immutable programs: handles into your own trees and into MLIR, and MLIR's text.

Types and attributes are in `stratagem.ir.attributes`, and the means to define ops are in
`stratagem.ir.kit`.
"""

from .core.exports import attach_stub

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, _names = attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in ("attributes", "kit")]
