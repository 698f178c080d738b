"""The ops and types of the pdl dialect, with their syntax and verifiers."""
