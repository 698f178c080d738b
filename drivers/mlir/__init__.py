"""Passes, and the drivers that need MLIR."""
