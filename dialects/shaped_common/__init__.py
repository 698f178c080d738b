"""Base classes, checks and rewrites shared by the memref and tensor dialects. It defines no op."""
