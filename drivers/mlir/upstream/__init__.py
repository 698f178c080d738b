"""Running `mlir-opt` as a strategy."""
