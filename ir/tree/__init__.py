"""Handles into users' own trees. Code that also serves MLIR loads them late, as `tree.Cursor`."""

from ..core.exports import attach_stub

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, _, _ = attach_stub(__name__, __file__)
