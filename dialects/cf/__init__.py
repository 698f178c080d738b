"""Branches between blocks."""
