"""Translates a lowered program to C, and compiles it to a function on NumPy arrays."""
