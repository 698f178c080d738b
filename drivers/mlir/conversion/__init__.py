"""Converting a program until only legal ops, or nodes, are left."""
