"""Where an op, a value or a tree node came from."""

from .chain import Origin, origin

__all__ = ["Origin", "origin"]
