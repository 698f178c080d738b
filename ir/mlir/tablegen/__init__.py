"""Generating a module of `kit` classes from a dialect's TableGen declarations."""
