"""Property-test strategies and rules."""
