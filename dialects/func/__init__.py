"""The func dialect: functions and calls."""

import lazy_loader

from . import rules  # noqa: F401  (importing it registers the ops and their rules)

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
