"""Buffers in memory."""
