"""Listeners that record what a strategy did: traces, statistics, profiles and reports."""

from ..ir.core.exports import attach_stub

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
