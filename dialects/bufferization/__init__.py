"""The bufferization dialect: ops at the border between tensors and memrefs."""

import lazy_loader

from . import ops  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
