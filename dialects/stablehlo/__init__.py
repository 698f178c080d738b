"""The stablehlo dialect: the tensor programs that JAX, TensorFlow and PyTorch export."""

from ...ir.core.exports import attach_stub
from . import regions, rules  # noqa: F401  (importing it registers the ops)

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
