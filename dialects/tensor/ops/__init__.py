"""The ops of the tensor dialect, with their syntax, verifiers and folds."""
