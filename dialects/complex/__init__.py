"""The complex dialect: arithmetic on complex numbers."""

import lazy_loader

from . import attributes, ops  # noqa: F401  (importing them registers the ops)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
