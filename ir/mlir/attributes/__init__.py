"""MLIR's types, attributes and locations: immutable values whose `str` is their MLIR text."""

from ...core.exports import attach_stub

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
