"""Passes and pass pipelines."""

from . import library as library
from .building import pipeline as pipeline
from .registry import known_passes as known_passes, register_pass as register_pass
