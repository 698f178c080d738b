"""The ops of the memref dialect, with their syntax, verifiers and folds."""
