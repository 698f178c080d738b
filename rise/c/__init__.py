"""From a lowered program to C, and from C to a function on NumPy arrays."""
