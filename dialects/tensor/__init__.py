"""Immutable arrays."""
