"""The ops of the scf dialect, with their syntax and verifiers."""
