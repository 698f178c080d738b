"""The affine dialect: loops and memory accesses with affine bounds and subscripts."""

import lazy_loader

from . import rules  # noqa: F401  (importing it registers the ops and their rules)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
