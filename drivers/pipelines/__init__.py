"""Passes, and pipelines of them."""

from . import library as library
from .building import pipeline
from .registry import known_passes, register_pass

__all__ = ["known_passes", "pipeline", "register_pass"]
