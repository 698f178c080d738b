"""Machine code from MLIR's own tools. `source`, `lowering`, `library` and `calls` are its steps."""
