"""Translating SSA to Python source. Importing a module of ops registers their translations."""

from . import control, memrefs, scalars  # noqa: F401
