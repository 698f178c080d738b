"""The index dialect: arithmetic on the index type."""

import lazy_loader

from . import folds  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
