"""Dialect conversion: rewriting a program until only legal ops, or tree nodes, are left."""
