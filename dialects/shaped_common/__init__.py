"""What the memref and tensor dialects share. It defines no op."""
