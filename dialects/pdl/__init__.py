"""The pdl dialect: rewrite patterns written as IR, which `load` converts to rules."""

import lazy_loader

from .ops import definitions  # noqa: F401  (importing it registers the ops)

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
