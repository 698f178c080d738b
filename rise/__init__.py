"""RISE: a typed functional array language, with rewrite rules and a compiler to C.

This package exports the rules that schedules use. `rise.rules` also has the smaller steps.
"""

from ..ir.core.exports import attach_stub
from . import rules  # noqa: F401  # so that `rise.rules` needs no import of its own

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
