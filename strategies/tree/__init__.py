"""What works only on Python trees: the fused loops, and environments of bound names."""
