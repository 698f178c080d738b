"""Passes and pass pipelines."""

from . import library as library  # importing it registers the built-in passes
