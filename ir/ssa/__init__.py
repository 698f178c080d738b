"""MLIR's model of a program, as immutable versions of one table of nodes."""
