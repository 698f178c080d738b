"""Translates MLIR to Python source. Importing these modules registers their translations."""

from . import affine, control, memrefs, scalars  # noqa: F401
