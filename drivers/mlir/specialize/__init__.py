"""Refining a function's types for actual sizes."""
