"""The cf dialect: branches between blocks."""

import lazy_loader

# Importing these modules registers the ops and their rules.
from . import assertions, blocks, branches, conditions, switches  # noqa: F401

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
