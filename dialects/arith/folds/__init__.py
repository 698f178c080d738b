"""Constant folding. Importing these modules registers an evaluator for each op."""

from . import floats, integers  # noqa: F401
