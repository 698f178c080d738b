"""Proving that one MLIR program refines another. Only `smt` imports Z3, and it is imported late."""
