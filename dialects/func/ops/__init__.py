"""The ops of the func dialect, with their syntax and verifiers."""
