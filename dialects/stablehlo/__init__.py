"""The stablehlo dialect: the tensor programs that JAX, TensorFlow and PyTorch export."""

import lazy_loader

from . import regions, rules  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
