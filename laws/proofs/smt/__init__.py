"""The meaning of MLIR as Z3's terms, and the queries that decide refinement."""
