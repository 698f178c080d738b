"""Where an op, a value or a tree node came from."""

from .chain import Link, Origin, origin

__all__ = ["Link", "Origin", "origin"]
