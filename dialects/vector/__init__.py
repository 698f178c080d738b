"""The vector dialect: ops on vectors of any rank."""

import lazy_loader

from . import ops, transfers  # noqa: F401  (importing them registers the ops)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
