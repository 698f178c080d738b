"""Rules that are data: patterns, and how they are read, matched and built."""
