"""The ops of the arith dialect, their flags, and access to constant operands."""
